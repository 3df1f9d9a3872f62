#include <stdlib.h>

#include "base/size.h"
#include "base/unicode.h"
#include "commands.h"
#include "link/estimate.h"

static bool read_limits(struct run *run, uint64_t *limit, uint64_t *warn_at)
{
    const struct option_value *budget = &run->options.values[OPTION_LIMIT];
    const struct option_value *warning = &run->options.values[OPTION_WARN_AT];
    if (budget->text && !size_parse(budget->text, limit, &run->error))
        return FAIL_AT(&run->error, budget->place);
    if (!budget->text || *limit > 2 * GIB)
        *limit = 2 * GIB;
    const char *typed = warning->text ? warning->text : "85%";
    char *end = NULL;
    double percent = strtod(typed, &end);
    if (string_equal(end, "%") && percent > 0 && percent <= 100) {
        *warn_at = (uint64_t)((double)*limit * percent / 100);
        return true;
    }
    return size_parse(typed, warn_at, &run->error) || FAIL_AT(&run->error, warning->place);
}

static enum status run_estimate(struct run *run)
{
    struct arena *arena = run->arena;
    uint64_t limit = 0;
    uint64_t warn_at = 0;
    if (run->options.operands.count == 0)
        error_set(&run->error, "write cuda-archsel estimate -- g++ main.o -o app",
                  "no link command was given");
    if (run->options.operands.count == 0 || !read_limits(run, &limit, &warn_at))
        return run_fail(run, STATUS_BAD_INPUT);

    struct link_command command;
    struct estimate estimate = {0};
    bool known = link_command_parse(arena, &run->options.operands, &command, &run->error) &&
                 estimate_link(arena, &command, &estimate, &run->error);
    bool over = known && estimate.low > limit;
    bool near = known && (estimate.high >= warn_at || estimate.high > limit);
    const char *verdict = !known ? "unknown" : over ? "over" : near ? "near" : "ok";
    if (near)
        findings_add(&run->findings,
                     over && run_option(run, OPTION_STOP) ? SEVERITY_ERROR : SEVERITY_WARNING,
                     "image-too-large",
                     "build fewer architectures (CUDA_ARCHSEL_POLICY=size), or split the library",
                     "%s will be about %s, of which %s is device code: that is %s the limit of %s",
                     command.output, size_describe(arena, estimate.image_bytes),
                     size_describe(arena, estimate.fatbin_bytes), over ? "over" : "near",
                     size_describe(arena, limit));
    if (!run_option(run, OPTION_QUIET))
        text_add_format(&run->output, "%s: %s\n", verdict,
                        known ? size_describe(arena, estimate.image_bytes)
                              : unicode_printable(arena, run->error.message));
    json_number(&run->json, "image_bytes", estimate.image_bytes);
    json_number(&run->json, "low", estimate.low);
    json_number(&run->json, "high", estimate.high);
    json_number(&run->json, "fatbin_bytes", estimate.fatbin_bytes);
    json_number(&run->json, "reach_bytes", estimate.image_bytes);
    json_number(&run->json, "limit_bytes", limit);
    json_string(&run->json, "verdict", verdict);
    json_strings(&run->json, "remedies", &(struct strings){0});
    return over ? STATUS_NO : STATUS_DONE;
}

const struct command COMMAND_ESTIMATE = {
    "estimate",
    FOR_ESTIMATE,
    "-- LINK-COMMAND...",
    "Estimate the image that a link would write, against its limits",
    "  cuda-archsel estimate -- g++ -shared *.o -o libkernels.so\n"
    "  cuda-archsel estimate --limit 1.5GiB -- link.exe /DLL @objects.rsp\n"
    "  cuda-archsel estimate --run --quiet -- $(CXX) $^ -o $@     in a Makefile\n",
    run_estimate,
};
