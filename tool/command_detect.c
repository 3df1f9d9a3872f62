#include "commands.h"
#include "formats/profile.h"
#include "os/os.h"
#include "targets.h"

static void add_json(struct json *json, const struct machine *machine, const char *host)
{
    struct arena *arena = json->text.arena;
    json_string(json, "host", host);
    json_string(json, "source", machine->source);
    json_open_array(json, "gpus");
    for (size_t i = 0; i < machine->gpus.count; i++) {
        const struct gpu *gpu = &machine->gpus.items[i];
        json_open_object(json, NULL);
        json_string(json, "name", gpu->name);
        json_string(json, "cc", cc_name(arena, gpu->arch.cc));
        json_string(json, "driver_version",
                    gpu->driver.part_count ? driver_number(arena, gpu->driver) : NULL);
        json_string(json, "cuda_version",
                    gpu->driver.cuda_version ? version_name(arena, gpu->driver.cuda_version)
                                             : NULL);
        json_close_object(json);
    }
    json_close_array(json);
}

static enum status run_detect(struct run *run)
{
    struct machine machine = {0};
    enum status status = targets_detect(run, true, &machine);
    const char *host = os_host_name(run->arena);
    add_json(&run->json, &machine, host);
    if (status == STATUS_DONE)
        text_add(&run->output, profile_write(run->arena, &machine.gpus, host));
    return status;
}

const struct command COMMAND_DETECT = {
    "detect",
    FOR_DETECT,
    NULL,
    "Print this machine's GPUs as a profile",
    "  cuda-archsel detect >> fleet.csv                    add this machine to a profile\n"
    "  ssh gpu-1 cuda-archsel detect | cuda-archsel --profile -\n",
    run_detect,
};
