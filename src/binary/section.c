#include "binary/section.h"

bool section_is_fatbin(const struct section *section)
{
    const char *name = section->name;
    return (string_starts_with(name, ".nv_") || string_starts_with(name, "__nv_")) &&
           string_is_one_of(name, ".nv_fatbin __nv_relfatbin .nv_fatb __nv_rel");
}
