#include "os/os.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/path.h"
#include "base/size.h"

extern char **environ;

/* WSL and Jetson keep the driver in folders that a container's loader may not know. */
static const char *const DRIVER_LIBRARIES[] = {
    "libcuda.so.1",
    "/usr/lib/wsl/lib/libcuda.so.1",
    "/usr/lib/aarch64-linux-gnu/tegra/libcuda.so.1",
    "/usr/lib/aarch64-linux-gnu/nvidia/libcuda.so.1",
    NULL,
};
static const char *const NVML_LIBRARIES[] = {"libnvidia-ml.so.1",
                                             "/usr/lib/wsl/lib/libnvidia-ml.so.1", NULL};

const struct os_platform OS_PLATFORM = {false, ":", "", DRIVER_LIBRARIES, NVML_LIBRARIES};

static bool fail_with(struct error *error, int number)
{
    return FAIL(error, NULL, "%s", strerror(number));
}

/* This process */

struct strings os_start(struct arena *arena, int count, char **arguments)
{
    /* A parent that ignores SIGCHLD would hide our children's exit statuses. */
    (void)signal(SIGCHLD, SIG_DFL);
#ifdef __GLIBC__
    /* Scratch arenas come and go with each file. Left to glibc, their pages fault anew each time.
     */
    (void)mallopt(M_MMAP_THRESHOLD, 4 * MIB);
    (void)mallopt(M_TRIM_THRESHOLD, 8 * MIB);
#endif
    struct strings list = {0};
    for (int i = 0; i < count; i++)
        strings_add(arena, &list, arguments[i]);
    return list;
}

const char *os_own_path(struct arena *arena, const char *name)
{
    const char *path = os_real_path(arena, "/proc/self/exe");
    if (!path && strchr(name, '/'))
        path = os_real_path(arena, name);
    return path ? path : name;
}

const char *os_environment(struct arena *arena, const char *name)
{
    (void)arena;
    return getenv(name);
}

const char *os_host_name(struct arena *arena)
{
    char name[256] = "";
    (void)gethostname(name, sizeof name - 1);
    return string_copy(arena, name, strlen(name));
}

const char *os_input_path(struct arena *arena)
{
    return os_file_kind("/dev/stdin") == OS_FILE ? os_real_path(arena, "/dev/stdin") : NULL;
}

static bool write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            (void)poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static int stream_descriptor(enum os_stream stream)
{
    return stream == OS_OUTPUT ? STDOUT_FILENO : STDERR_FILENO;
}

bool os_write(enum os_stream stream, const char *bytes, size_t size, struct error *error)
{
    return write_all(stream_descriptor(stream), bytes, size) || fail_with(error, errno);
}

bool os_is_terminal(enum os_stream stream)
{
    const char *kind = getenv("TERM");
    return isatty(stream_descriptor(stream)) && kind && !string_equal(kind, "dumb");
}

/* Files */

enum os_file_kind os_file_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return OS_MISSING;
    if (S_ISREG(status.st_mode))
        return OS_FILE;
    return S_ISDIR(status.st_mode) ? OS_FOLDER : OS_SPECIAL;
}

bool os_is_executable(const char *path)
{
    return access(path, X_OK) == 0 && os_file_kind(path) == OS_FILE;
}

const char *os_real_path(struct arena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    const char *copy = real ? string_copy(arena, real, strlen(real)) : NULL;
    free(real);
    return copy;
}

static struct strings read_names(struct arena *arena, DIR *folder)
{
    struct strings names = {0};
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        if (!string_is_one_of(entry->d_name, ". .."))
            strings_add(arena, &names, string_copy(arena, entry->d_name, strlen(entry->d_name)));
    strings_sort(&names);
    return names;
}

bool os_list_folder(struct arena *arena, const char *path, struct strings *names,
                    struct error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return fail_with(error, errno);
    *names = read_names(arena, folder);
    (void)closedir(folder);
    return true;
}

static bool read_at(void *state, uint64_t offset, void *buffer, size_t size, struct error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(*(int *)state, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return FAIL(error, NULL, "it shrank to %" PRIu64 " bytes or fewer while it was read",
                        offset + done);
        else if (errno != EINTR)
            return fail_with(error, errno);
    }
    return true;
}

bool os_source_open(struct arena *arena, const char *path, struct source *source,
                    struct error *error)
{
    int *descriptor = arena_allocate(arena, 1, sizeof *descriptor);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (*descriptor < 0)
        return fail_with(error, errno);
    struct stat status;
    if (fstat(*descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        (void)close(*descriptor);
        return FAIL(error, NULL, "it is not a regular file");
    }
    *source = (struct source){read_at, descriptor, 0, (uint64_t)status.st_size};
    return true;
}

void os_source_close(struct source source)
{
    (void)close(*(int *)source.state);
}

bool os_read_all(struct arena *arena, const char *path, size_t limit, struct span *bytes,
                 struct error *error)
{
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO;
    if (descriptor < 0)
        return fail_with(error, errno);
    struct text content = text_new(arena);
    int failure = 0;
    for (ssize_t got = 1; got != 0 && !failure && content.length <= limit;) {
        char buffer[16 * 1024];
        got = read(descriptor, buffer, sizeof buffer);
        if (got >= 0)
            text_add_bytes(&content, buffer, (size_t)got);
        else if (errno != EINTR)
            failure = errno;
    }
    if (path)
        (void)close(descriptor);
    *bytes = (struct span){(const uint8_t *)content.data, content.length};
    return !failure || fail_with(error, failure);
}

static int write_and_rename(char *temporary, const char *path, struct span bytes)
{
    mode_t mask = umask(0);
    (void)umask(mask);
    struct stat old;
    mode_t mode = stat(path, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask;

    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return errno;
    /* Some file systems have no modes, and the content matters more. */
    (void)fchmod(descriptor, mode);
    int failure = write_all(descriptor, bytes.data, bytes.size) ? 0 : errno;
    if (close(descriptor) != 0 && !failure)
        failure = errno;
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure)
        (void)unlink(temporary);
    return failure;
}

bool os_replace_file(struct arena *arena, const char *path, struct span bytes, struct error *error)
{
    /* A signal waits until the temporary file has been renamed or removed. */
    sigset_t all;
    sigset_t before;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_BLOCK, &all, &before);
    int failure = write_and_rename(string_format(arena, "%s.XXXXXX", path), path, bytes);
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    return !failure || fail_with(error, failure);
}

/* Child processes */

static int64_t now_ms(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static char **terminated(struct arena *arena, const char *const *items, size_t count)
{
    char **vector = arena_allocate(arena, count + 1, sizeof *vector);
    if (count > 0)
        memcpy(vector, items, count * sizeof *vector);
    return vector;
}

static char **environment_without(struct arena *arena, const char *names)
{
    struct strings kept = {0};
    for (char **entry = environ; *entry; entry++)
        if (!string_is_one_of(string_copy(arena, *entry, strcspn(*entry, "=")), names))
            strings_add(arena, &kept, *entry);
    return terminated(arena, kept.items, kept.count);
}

/* The child gets none of our streams, so one that cannot be killed holds no build's pipe open. */
static int spawn(struct arena *arena, const struct os_command *command, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    (void)posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    (void)posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    char **arguments = terminated(arena, command->arguments.items, command->arguments.count);
    failure = posix_spawnp(child, arguments[0], &actions, NULL, arguments,
                           command->unset ? environment_without(arena, command->unset) : environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Takes what is in the pipe, waiting up to `wait_ms` for it. Returns 0 at its end, -1 if idle. */
static ssize_t drain(int descriptor, int wait_ms, struct text *output)
{
    if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, wait_ms) <= 0)
        return -1;
    char buffer[16 * 1024];
    ssize_t got = read(descriptor, buffer, sizeof buffer);
    if (got > 0 && output->length < MIB)
        text_add_bytes(output, buffer, (size_t)got);
    return got;
}

/* The end of the pipe is not the end of the child: a daemon that it started may hold it open. */
static bool collect(pid_t child, int descriptor, int64_t deadline, struct text *output, int *status)
{
    long nap_ns = 20000;
    while (waitpid(child, status, WNOHANG) != child) {
        if (now_ms() >= deadline)
            return false;
        if (drain(descriptor, 20, output) == 0) {
            (void)nanosleep(&(struct timespec){0, nap_ns}, NULL);
            nap_ns += nap_ns < 10000000 ? nap_ns / 2 : 0;
        }
    }
    while (drain(descriptor, 0, output) > 0 && now_ms() < deadline)
        continue;
    return true;
}

bool os_run(struct arena *arena, const struct os_command *command, struct os_result *result,
            struct error *error)
{
    int ends[2];
    if (pipe(ends) != 0)
        return fail_with(error, errno);
    (void)fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    (void)fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t child = 0;
    int failure = spawn(arena, command, ends[1], &child);
    (void)close(ends[1]);
    if (failure) {
        (void)close(ends[0]);
        return fail_with(error, failure);
    }

    struct text output = text_new(arena);
    int status = 0;
    if (!collect(child, ends[0], now_ms() + command->timeout_ms, &output, &status)) {
        /* A process stuck inside the kernel module survives even this, so the wait is short. */
        (void)kill(child, SIGKILL);
        (void)collect(child, ends[0], now_ms() + 500, &output, &status);
        *result = (struct os_result){OS_TIMED_OUT, 0, output.data};
    } else if (WIFSIGNALED(status)) {
        *result = (struct os_result){OS_CRASHED, WTERMSIG(status), output.data};
    } else {
        *result = (struct os_result){OS_EXITED, WEXITSTATUS(status), output.data};
    }
    (void)close(ends[0]);
    return true;
}

void os_hand_over(struct arena *arena, const struct strings *arguments, size_t first,
                  struct error *error)
{
    char **vector = terminated(arena, arguments->items + first, arguments->count - first);
    (void)execvp(vector[0], vector);
    (void)fail_with(error, errno);
}

void os_become_expendable(int seconds)
{
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)signal(SIGALRM, SIG_DFL);
    (void)alarm((unsigned)seconds);
}

/* Threads */

struct crew {
    const struct os_jobs *jobs;
    pthread_mutex_t lock;
    size_t workers;
    size_t taken;
    size_t finished;
};

static void *work_through(void *state)
{
    struct crew *crew = state;
    (void)pthread_mutex_lock(&crew->lock);
    size_t worker = crew->workers++;
    while (crew->taken < crew->jobs->count) {
        size_t index = crew->taken++;
        (void)pthread_mutex_unlock(&crew->lock);
        crew->jobs->work(crew->jobs->state, index, worker);
        (void)pthread_mutex_lock(&crew->lock);
        crew->jobs->done(crew->jobs->state, ++crew->finished);
    }
    (void)pthread_mutex_unlock(&crew->lock);
    return NULL;
}

void os_run_jobs(const struct os_jobs *jobs)
{
    struct crew crew = {.jobs = jobs, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t threads[OS_MOST_WORKERS - 1];
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    pthread_attr_t attributes;
    (void)pthread_attr_init(&attributes);
    /* musl's default stack is too small for the readers' windows. */
    (void)pthread_attr_setstacksize(&attributes, 4 * MIB);
    size_t started = 0;
    while (started < COUNT_OF(threads) && (long)started + 1 < cores && started + 1 < jobs->count &&
           pthread_create(&threads[started], &attributes, work_through, &crew) == 0)
        started++;
    (void)work_through(&crew);
    while (started > 0)
        (void)pthread_join(threads[--started], NULL);
    (void)pthread_attr_destroy(&attributes);
}

/* Shared libraries */

void *os_library_open(const char *name, struct error *error)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        error_set(error, NULL, "%s", dlerror());
    return library;
}

os_function os_library_function(void *library, const char *name)
{
    /* ISO C has no cast from a data pointer to a function pointer. */
    void *symbol = dlsym(library, name);
    os_function function = NULL;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

/* The PCI bus */

static unsigned pci_attribute(struct arena *arena, DIR *bus, const char *address, const char *name)
{
    char value[32] = "";
    int descriptor = openat(dirfd(bus), path_join(arena, address, name), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    ssize_t got = read(descriptor, value, sizeof value - 1);
    (void)close(descriptor);
    return got > 0 ? (unsigned)strtoul(value, NULL, 16) : 0;
}

struct os_pci_devices os_pci_devices(struct arena *arena)
{
    struct os_pci_devices devices = {0};
    DIR *bus = opendir("/sys/bus/pci/devices");
    if (!bus)
        return devices;
    struct strings addresses = read_names(arena, bus);
    for (size_t i = 0; i < addresses.count; i++) {
        struct os_pci_device *device = LIST_PUSH(arena, &devices);
        device->address = addresses.items[i];
        device->vendor = pci_attribute(arena, bus, device->address, "vendor");
        device->device = pci_attribute(arena, bus, device->address, "device");
        device->class_code = pci_attribute(arena, bus, device->address, "class") >> 8;
    }
    (void)closedir(bus);
    return devices;
}
