#include "formats/profile.h"

#include <string.h>

#include "base/unicode.h"
#include "cuda/names.h"
#include "cuda/toolkit.h"
#include "formats/csv.h"

enum column {
    COLUMN_NAME,
    COLUMN_CC,
    COLUMN_DRIVER,
    COLUMN_CUDA,
    COLUMN_COUNT,
};

enum {
    ABSENT = -1
};

static const char PROFILE_FIX[] = "make the profile with `cuda-archsel detect` or `nvidia-smi "
                                  "--query-gpu=name,compute_cap,driver_version --format=csv`";

struct header {
    char delimiter; /* NUL until a header has been seen */
    size_t width;
    int position[COLUMN_COUNT];
};

static int column_of(struct arena *arena, const char *title)
{
    static const char *const titles[COLUMN_COUNT] = {
        "name gpu_name", "compute_cap compute_capability", "driver_version", "cuda_version"};
    struct strings words = string_split(arena, string_lower(arena, title), " _-");
    const char *key = strings_join(arena, &words, "_");
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (string_is_one_of(key, titles[column]))
            return column;
    return ABSENT;
}

/* Profiles are joined with cat, so any line may be a header. */
static bool read_header(struct arena *arena, const char *line, struct header *header)
{
    const char *lower = string_lower(arena, line);
    if (!strstr(lower, "name") && !strstr(lower, "compute"))
        return false;
    char delimiter = line[strcspn(line, ",;\t")];
    struct header found = {
        (char)(delimiter ? delimiter : '\n'), 0, {ABSENT, ABSENT, ABSENT, ABSENT}};
    struct strings titles = csv_split(arena, line, found.delimiter);
    for (size_t i = 0; i < titles.count; i++) {
        int column = column_of(arena, titles.items[i]);
        if (column != ABSENT && found.position[column] == ABSENT)
            found.position[column] = (int)i;
        found.width = *titles.items[i] ? i + 1 : found.width;
    }
    if (found.position[COLUMN_NAME] == ABSENT && found.position[COLUMN_CC] == ABSENT)
        return false;
    *header = found;
    return true;
}

/* "" where the column is absent or nvidia-smi had no value. */
static const char *value_in(const struct header *header, const struct strings *fields,
                            enum column column)
{
    int position = header->position[column];
    const char *value =
        position != ABSENT && (size_t)position < fields->count ? fields->items[position] : "";
    bool unknown = string_equal_any_case(value, "[N/A]") || string_equal_any_case(value, "N/A") ||
                   string_equal_any_case(value, "[Not Supported]");
    return unknown ? "" : value;
}

/* Undoes what a spreadsheet does to a version: "8,6" for 8.6, "8" for 8.0 and "8.60" for 8.6. */
static const char *as_version(struct arena *arena, const char *value)
{
    char *version = string_format(arena, "%s%s", value, strpbrk(value, ".,") ? "" : ".0");
    char *point = strpbrk(version, ".,");
    *point = '.';
    if (point[1] && point[2 + strspn(point + 2, "0")] == '\0')
        point[2] = '\0';
    return version;
}

static bool read_cc(struct arena *arena, const char *value, struct gpu *gpu, struct error *error)
{
    const char *cursor = as_version(arena, value);
    bool read = arch_take(&cursor, &gpu->arch) && !*cursor && gpu->arch.features == FEATURES_PLAIN;
    /* "86" has the form of a major version that lost its ".0", but no GPU is so far ahead. */
    if (read && gpu->arch.cc < 200)
        return true;
    return FAIL(error, "write it as nvidia-smi does, as in 8.6", "'%s' is not a compute capability",
                value);
}

static bool read_driver(struct arena *arena, const char *number, const char *cuda,
                        struct driver *driver, struct error *error)
{
    struct strings parts = string_split(arena, number, ",");
    if (*number && !driver_parse(strings_join(arena, &parts, "."), driver, error))
        return false;
    const char *cursor = as_version(arena, cuda);
    if (*cuda && (!version_take(&cursor, &driver->cuda_version) || *cursor))
        return FAIL(error, "write it as nvidia-smi does, as in 12.2", "'%s' is not a CUDA version",
                    cuda);
    return true;
}

static bool is_digits(const char *field, size_t most)
{
    return *field && strlen(field) <= most && !field[strspn(field, "0123456789")];
}

/* "8,6" without quotes, in a file that also separates with commas. */
static void rejoin_decimal_comma(struct arena *arena, const struct header *header,
                                 struct strings *fields)
{
    size_t at = (size_t)header->position[COLUMN_CC];
    if (header->position[COLUMN_CC] == ABSENT || fields->count != header->width + 1 ||
        !is_digits(fields->items[at], 2) || !is_digits(fields->items[at + 1], 1))
        return;
    fields->items[at] = string_format(arena, "%s.%s", fields->items[at], fields->items[at + 1]);
    for (size_t i = at + 2; i < fields->count; i++)
        fields->items[i - 1] = fields->items[i];
    fields->count--;
}

/* The GPU's name lives in `arena`, as everything else does. */
static bool read_row(struct arena *arena, const struct header *header, struct strings fields,
                     struct gpu *gpu, struct error *error)
{
    rejoin_decimal_comma(arena, header, &fields);
    if (fields.count > header->width)
        return FAIL(error, "put quotes around a value that holds the separator",
                    "the row has %zu values, but the header has %zu", fields.count, header->width);
    *gpu = (struct gpu){.name = value_in(header, &fields, COLUMN_NAME), .count = 1};
    const char *cc = value_in(header, &fields, COLUMN_CC);
    const struct product_row *product = NULL;
    bool ambiguous = false;
    if (!*cc && !*gpu->name)
        return FAIL(error, PROFILE_FIX, "the row has neither a name nor a compute capability");
    if (*cc ? !read_cc(arena, cc, gpu, error)
            : !product_find(gpu->name, &product, &ambiguous, error))
        return false;
    if (product)
        gpu->arch.cc = product->cc[0];
    return read_driver(arena, value_in(header, &fields, COLUMN_DRIVER),
                       value_in(header, &fields, COLUMN_CUDA), &gpu->driver, error);
}

/* A title above the header is passed over, but a GPU must not be. */
static bool looks_like_a_row(struct arena *arena, const char *line)
{
    struct strings fields = string_split(arena, line, ",;\t\"");
    struct error ignored = {.arena = arena};
    for (size_t i = 0; i < fields.count; i++) {
        const char *cursor = fields.items[i];
        struct arch arch;
        const struct product_row *product = NULL;
        bool ambiguous = false;
        if ((strchr(cursor, '.') && arch_take(&cursor, &arch) && !*cursor && cc_row(arch.cc)) ||
            product_find(fields.items[i], &product, &ambiguous, &ignored))
            return true;
    }
    return false;
}

static bool read_line(struct arena *arena, const char *line, struct header *header,
                      struct gpus *gpus, struct error *error)
{
    if (line[strspn(line, " \t")] == '#')
        return true;
    if (read_header(arena, line, header))
        return !looks_like_a_row(arena, line) ||
               FAIL(error, "end each profile with a line break before they are joined",
                    "a row and a header are on one line");
    if (!header->delimiter)
        return !looks_like_a_row(arena, line) ||
               FAIL(error, "put a line such as `name, compute_cap, driver_version` above it",
                    "a GPU comes before any header");
    struct strings fields = csv_split(arena, line, header->delimiter);
    while (fields.count > 0 && !*fields.items[fields.count - 1])
        fields.count--;
    return fields.count == 0 || read_row(arena, header, fields, LIST_PUSH(arena, gpus), error);
}

bool profile_read(struct arena *arena, const char *name, char *content, struct gpus *gpus,
                  struct error *error)
{
    struct header header = {0};
    size_t before = gpus->count;
    size_t number = 1;
    for (const char *line; (line = string_take_line(&content)) != NULL; number++)
        if (!read_line(arena, unicode_fold_punctuation(arena, line), &header, gpus, error))
            return FAIL_AT(error, string_format(arena, "%s:%zu", name, number));
    if (!header.delimiter)
        return FAIL(error, PROFILE_FIX,
                    "%s is not a profile: no line is a header with the column name or compute_cap",
                    name);
    return gpus->count > before || FAIL(error, PROFILE_FIX, "%s has a header, but no GPU", name);
}

const char *profile_write(struct arena *arena, const struct gpus *gpus, const char *host)
{
    struct text text = text_new(arena);
    text_add(&text, "name,compute_cap,driver_version,host,cuda_version\n");
    for (size_t i = 0; i < gpus->count; i++) {
        const struct gpu *gpu = &gpus->items[i];
        text_add_format(
            &text, "%s,%s,%s,%s,%s\n", csv_field(arena, gpu->name), cc_name(arena, gpu->arch.cc),
            driver_number(arena, gpu->driver), csv_field(arena, host),
            gpu->driver.cuda_version ? version_name(arena, gpu->driver.cuda_version) : "");
    }
    return text.data;
}
