#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "about.h"
#include "base/path.h"
#include "base/unicode.h"
#include "commands.h"
#include "estimate_report.h"
#include "os/files.h"
#include "targets.h"

static bool read_budget(struct run *run, struct budget *budget)
{
    const struct option_value *limit = &run->options.values[OPTION_LIMIT];
    const struct option_value *warning = &run->options.values[OPTION_WARN_AT];
    *budget = (struct budget){.warn_share = 0.85};
    if (limit->text && !size_parse(limit->text, &budget->limit, &run->error))
        return FAIL_AT(&run->error, limit->place);
    if (!warning->text)
        return true;
    /* A bare number up to 100 is no size that anyone means. */
    char *end = NULL;
    double number = strtod(warning->text, &end);
    if (!string_equal(end, "%") && (*end || number > 100))
        return size_parse(warning->text, &budget->warn_bytes, &run->error) ||
               FAIL_AT(&run->error, warning->place);
    budget->warn_share = *end || number > 1 ? number / 100 : number;
    return (number > 0 && number <= 100) ||
           FAIL(&run->error, "write a share such as 85%, or a size such as 1.7GiB",
                "%s: '%s' is not between 0 and 100%%", warning->place, warning->text);
}

/* This machine's GPUs are asked for only when there is something to cure, and none is no failure.
 */
static enum status read_remedy_context(struct run *run, bool may_detect,
                                       struct remedy_context *context)
{
    *context = (struct remedy_context){
        .script = path_join(run->arena, about_module_folder(run), "large-image.ld"),
        .target = run_option(run, OPTION_NAME)};
    if (!may_detect && !run_option(run, OPTION_GPUS) && !run_option(run, OPTION_PROFILE))
        return STATUS_DONE;
    size_t before = run->findings.count;
    struct targets targets;
    enum status status = targets_gather(run, NULL, &targets);
    if (status == STATUS_BAD_INPUT)
        return status;
    run->findings.count = before;
    context->gpus = targets.gpus;
    return STATUS_DONE;
}

/* One file for each output, so that links that run at once do not meet. A failure costs no link. */
static void keep_record(struct run *run, const struct estimate *estimate,
                        const struct judgement *judgement, const struct remedies *remedies)
{
    static const char signature[] = "{\n  \"schema\"";
    const char *name = run_option(run, OPTION_NAME);
    const char *key =
        string_format(run->arena, "%s\n%s", name ? name : "", estimate->command.output);
    const char *path = path_join(
        run->arena, run_option(run, OPTION_RECORD),
        string_format(run->arena, "link-%016" PRIx64 ".json", map_hash(key, strlen(key))));
    struct json json = json_start(run->arena);
    json_string(&json, "name", name ? name : estimate->command.output);
    estimate_report_json(&json, estimate, judgement, remedies);
    bool changed = false;
    if (!files_update(run->arena, path, json_finish(&json, &run->findings), signature, &changed,
                      &run->error))
        findings_add(&run->findings, SEVERITY_NOTE, "bad-input",
                     "make the folder of --record, or configure again", "%s", run->error.message);
}

static enum status report_unknown(struct run *run, struct budget budget)
{
    /* A step of a CMake target that takes objects is its link, unless it is nvcc's device link. */
    const struct strings *words = &run->options.operands;
    bool takes_objects = false;
    for (size_t i = 1; i < words->count; i++)
        takes_objects |=
            string_ends_with(words->items[i], ".o") || string_ends_with(words->items[i], ".obj");
    if (run_option(run, OPTION_NAME) && takes_objects && !strings_contain(words, "-dlink") &&
        !strings_contain(words, "-E"))
        findings_add(&run->findings, SEVERITY_NOTE, "guard-inactive", NULL,
                     "the link of %s is not guarded: %s", run_option(run, OPTION_NAME),
                     run->error.message);
    if (!run_option(run, OPTION_QUIET)) {
        findings_add(&run->findings, SEVERITY_NOTE, "unknown-command", run->error.fix, "%s",
                     run->error.message);
        text_add(&run->output, "Verdict  unknown\n");
    }
    estimate_report_json(&run->json, NULL, &(struct judgement){.limit_bytes = budget.limit},
                         &(struct remedies){0});
    return STATUS_DONE;
}

static enum status run_estimate(struct run *run)
{
    struct budget budget;
    if (run->options.operands.count == 0)
        error_set(&run->error, "write cuda-archsel estimate -- g++ main.o -o app",
                  "no link command was given");
    if (run->options.operands.count == 0 || !read_budget(run, &budget))
        return run_fail(run, STATUS_BAD_INPUT);

    /* The guard runs this as its child, with --run switched off again. */
    bool guarding = run->options.values[OPTION_RUN].layer != LAYER_NONE;
    const char *script = run_option(run, OPTION_SCRIPT);
    struct link_context link_context = {run_option(run, OPTION_RECORD),
                                        script || guarding ? script : "-"};
    struct link_command command;
    if (!link_command_parse(run->arena, &run->options.operands, &link_context, &command,
                            &run->error))
        return report_unknown(run, budget);
    struct estimate estimate = estimate_link(run->arena, &command);
    struct judgement judgement = estimate_judge(&estimate, budget);

    bool at_risk = judgement.standing != STANDING_OK;
    bool silent = !at_risk && run_option(run, OPTION_QUIET);
    struct remedies remedies = {0};
    struct remedy_context context;
    if (at_risk || !(silent || guarding)) {
        enum status status =
            read_remedy_context(run, at_risk && estimate.device_code.count > 0, &context);
        if (status != STATUS_DONE)
            return status;
        remedies = remedies_for(run->arena, &estimate, &judgement, &context);
    }
    bool fails = judgement.standing == STANDING_OVER && (!guarding || run_option(run, OPTION_STOP));
    estimate_findings(&run->findings, &estimate, &judgement, &remedies,
                      fails ? SEVERITY_ERROR : SEVERITY_WARNING);
    if (run_option(run, OPTION_RECORD))
        keep_record(run, &estimate, &judgement, &remedies);
    estimate_report_json(&run->json, &estimate, &judgement, &remedies);
    if (silent)
        run->findings.count = 0;
    else if (guarding && !at_risk)
        text_add_format(
            &run->output, "cuda-archsel: %s\n",
            unicode_printable(run->arena, estimate_summary(run->arena, &estimate, &judgement)));
    else
        estimate_report_text(&run->output, &estimate, &judgement, &remedies);
    return STATUS_DONE;
}

const struct command COMMAND_ESTIMATE = {
    "estimate",
    FOR_ESTIMATE,
    "-- LINK-COMMAND...",
    "Estimate the image that a link or archive command would write, against its limits",
    "  cuda-archsel estimate -- g++ -shared *.o -o libkernels.so\n"
    "  cuda-archsel estimate --gpus A100 -- link.exe /DLL /DEBUG @objects.rsp\n"
    "  cuda-archsel estimate --run --quiet -- $(CXX) $^ -o $@     in a Makefile\n",
    run_estimate,
};
