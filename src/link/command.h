/* What a link command reads and writes. */
#ifndef LINK_COMMAND_H
#define LINK_COMMAND_H

#include "base/error.h"

struct link_command {
    const char *output;
    struct strings inputs;    /* paths, of objects and libraries */
    struct strings libraries; /* names to look for in `folders`: -lNAME, or a bare NAME.lib */
    struct strings folders;
    bool collects_garbage; /* --gc-sections: any section may be dropped */
};

/* Fails, with the reason, on a command that is not a link that we understand. */
bool link_command_parse(struct arena *arena, const struct strings *arguments,
                        struct link_command *command, struct error *error);

#endif
