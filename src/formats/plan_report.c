#include "formats/plan_report.h"

#include "formats/spelling.h"
#include "formats/table.h"

static const char *list_or_none(struct arena *arena, struct strings list, const char *separator)
{
    return list.count > 0 ? strings_join(arena, &list, separator) : "(none)";
}

const char *plan_report_text(struct arena *arena, const struct plan *plan, const char *targets)
{
    struct text text = text_new(arena);
    struct table inputs = {arena, "ll", {0}};
    table_row(&inputs, "Toolkit",
              string_format(arena, "CUDA %s (%s)", plan->toolkit.build,
                            plan->toolkit.nvcc ? plan->toolkit.nvcc : "from the built-in table"));
    table_row(&inputs, "Targets", targets);
    table_write(&inputs, "", &text);

    struct table gpus = {arena, "lrll", {0}};
    table_row(&gpus, "GPU", "cc", "runs", "why");
    for (size_t i = 0; i < plan->gpu_count; i++) {
        const struct coverage *coverage = &plan->coverage[i];
        const char *title = gpu_title(arena, &coverage->gpu);
        if (coverage->gpu.count > 1)
            title = string_format(arena, "%zu x %s", coverage->gpu.count, title);
        table_row(&gpus, title, cc_name(arena, coverage->gpu.arch.cc), runs_name(coverage->runs),
                  coverage->reason);
    }
    if (plan->gpu_count > 0) {
        text_add_char(&text, '\n');
        table_write(&gpus, "  ", &text);
    }

    struct table result = {arena, "ll", {0}};
    table_row(&result, "Cubins",
              list_or_none(arena, images_arch_names(arena, &plan->images, IMAGE_SASS), " "));
    table_row(&result, "PTX",
              list_or_none(arena, images_arch_names(arena, &plan->images, IMAGE_PTX), " "));
    table_row(&result, "Flags",
              list_or_none(arena, spelling_flags(arena, &plan->toolkit, &plan->images), " "));
    text_add_char(&text, '\n');
    table_write(&result, "", &text);
    return text.data;
}

void plan_report_toolkit(struct json *json, const struct toolkit *toolkit)
{
    json_open_object(json, "toolkit");
    json_string(json, "version", version_name(json->text.arena, toolkit->version));
    json_string(json, "build", toolkit->build);
    json_string(json, "nvcc", toolkit->nvcc);
    json_close_object(json);
}

void plan_report_json(struct json *json, const struct plan *plan, const char *targets)
{
    struct arena *arena = json->text.arena;
    json_string(json, "targets", targets);

    struct strings sass = images_arch_names(arena, &plan->images, IMAGE_SASS);
    struct strings ptx = images_arch_names(arena, &plan->images, IMAGE_PTX);
    struct strings flags = spelling_flags(arena, &plan->toolkit, &plan->images);
    json_strings(json, "sass", &sass);
    json_strings(json, "ptx", &ptx);
    json_strings(json, "flags", &flags);
    struct strings cmake = spelling_cmake(arena, &plan->images);
    json_strings(json, "cmake", &cmake);

    json_open_array(json, "gpus");
    for (size_t i = 0; i < plan->gpu_count; i++) {
        const struct coverage *coverage = &plan->coverage[i];
        json_open_object(json, NULL);
        json_string(json, "name", gpu_title(arena, &coverage->gpu));
        json_string(json, "cc", cc_name(arena, coverage->gpu.arch.cc));
        json_number(json, "count", coverage->gpu.count > 0 ? coverage->gpu.count : 1);
        json_string(json, "runs", runs_name(coverage->runs));
        json_string(json, "reason", coverage->reason);
        json_close_object(json);
    }
    json_close_array(json);
}
