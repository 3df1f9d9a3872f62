/*
 * The calls into NVIDIA's libraries. They can hang or crash, so only a child process makes them,
 * and it reports to its parent in lines: see child.h.
 */
#ifndef PROBE_QUERY_H
#define PROBE_QUERY_H

#include "base/text.h"

/*
 * Each adds lines of tab-separated fields to `report`:
 *
 *   absent   WHY                 the library did not load
 *   failed   CODE  FUNCTION      a call failed; CODE is -1 if the function is missing
 *   cuda     VERSION             1000 * major + 10 * minor
 *   driver   NUMBER              535.104.05
 *   gpu      CC  UUID  NAME
 */
void query_driver_api(struct text *report);
void query_nvml(struct text *report);

#endif
