#include "link/estimate.h"

#include "base/path.h"
#include "base/size.h"
#include "binary/archive.h"
#include "binary/coff.h"
#include "binary/elf.h"
#include "binary/kind.h"
#include "os/os.h"

static void add_sections(struct sections sections, bool certain, struct estimate *estimate)
{
    for (const struct section *section = sections.items; section < sections.items + sections.count;
         section++) {
        if (!section->loaded)
            continue;
        bool fatbin = section_is_fatbin(section);
        estimate->high = size_add(estimate->high, size_align(section->size, section->alignment));
        estimate->fatbin_bytes = size_add(estimate->fatbin_bytes, fatbin ? section->size : 0);
        if (certain && !section->shared)
            estimate->low = size_add(estimate->low, section->size);
    }
}

static bool add_input(struct arena *arena, struct source source, bool certain,
                      struct estimate *estimate, struct error *error)
{
    enum binary_kind kind = BINARY_OTHER;
    struct elf elf = {0};
    struct coff coff = {0};
    struct archive archive = {.first_member = source.size};
    if (!binary_identify(source, &kind, error) ||
        (kind == BINARY_ELF && !elf_read(arena, source, &elf, error)) ||
        (kind == BINARY_COFF && !coff_read(arena, source, &coff, error)) ||
        (kind == BINARY_ARCHIVE && !archive_open(arena, source, &archive, error)))
        return false;
    add_sections(elf.type == ELF_RELOCATABLE ? elf.sections : coff.sections, certain, estimate);
    for (struct member member = {.next = archive.first_member}; member.next < source.size;)
        if (!archive_member(arena, &archive, member.next, &member, error) ||
            !add_input(arena, member.content, false, estimate, error))
            return false;
    return true;
}

bool estimate_link(struct arena *arena, const struct link_command *command,
                   struct estimate *estimate, struct error *error)
{
    struct strings paths = {0};
    for (size_t i = 0; i < command->inputs.count; i++)
        strings_add_once(arena, &paths, command->inputs.items[i]);
    for (size_t i = 0; i < command->libraries.count; i++) {
        for (size_t j = 0; j < command->folders.count; j++) {
            const char *path =
                path_join(arena, command->folders.items[j], command->libraries.items[i]);
            if (os_file_kind(path) == OS_FILE) {
                strings_add_once(arena, &paths, path);
                break;
            }
        }
    }
    *estimate = (struct estimate){0};
    for (size_t i = 0; i < paths.count; i++) {
        struct source source;
        if (!os_source_open(arena, paths.items[i], &source, error))
            return FAIL_AT(error, paths.items[i]);
        struct arena scratch = {0};
        bool added = add_input(&scratch, source, !command->collects_garbage, estimate, error);
        arena_release(&scratch);
        os_source_close(source);
        if (!added)
            return FAIL_AT(error, paths.items[i]);
    }
    estimate->image_bytes = estimate->high;
    return true;
}
