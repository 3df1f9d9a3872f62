#include "os/os.h"

#include <windows.h>

#include <cfgmgr32.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/path.h"
#include "base/quoting.h"
#include "base/size.h"

enum {
    LONGEST_PATH = 32768
};

static const char *const DRIVER_LIBRARIES[] = {"nvcuda.dll", NULL};
static const char *const NVML_LIBRARIES[] = {
    "nvml.dll", "%ProgramW6432%\\NVIDIA Corporation\\NVSMI\\nvml.dll", NULL};

const struct os_platform OS_PLATFORM = {true, ";", ".exe", DRIVER_LIBRARIES, NVML_LIBRARIES};

static wchar_t *widen(struct arena *arena, const char *string)
{
    int count = MultiByteToWideChar(CP_UTF8, 0, string, -1, NULL, 0);
    wchar_t *wide = arena_allocate(arena, (size_t)count + 1, sizeof *wide);
    (void)MultiByteToWideChar(CP_UTF8, 0, string, -1, wide, count);
    return wide;
}

static char *narrow(struct arena *arena, const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *string = arena_allocate(arena, (size_t)size + 1, 1);
    (void)WideCharToMultiByte(CP_UTF8, 0, wide, -1, string, size, NULL, NULL);
    return string;
}

/* Build trees outgrow MAX_PATH, which only the \\?\ spelling escapes. */
static wchar_t *widen_path(struct arena *arena, const char *path)
{
    wchar_t *wide = widen(arena, path);
    DWORD count = GetFullPathNameW(wide, 0, NULL, NULL);
    if (count < MAX_PATH - 12 || string_starts_with(path, "\\\\?\\"))
        return wide;
    wchar_t *full = arena_allocate(arena, count, sizeof *full);
    (void)GetFullPathNameW(wide, count, full, NULL);
    const char *absolute = narrow(arena, full);
    const char *share = string_after(absolute, "\\\\");
    return widen(
        arena, string_format(arena, "\\\\?\\%s%s", share ? "UNC\\" : "", share ? share : absolute));
}

static bool fail_with(struct error *error, DWORD number)
{
    wchar_t message[512] = L"";
    (void)FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                             FORMAT_MESSAGE_MAX_WIDTH_MASK,
                         NULL, number, 0, message, COUNT_OF(message), NULL);
    return FAIL(error, NULL, "%s (error %lu)",
                string_trim(error->arena, narrow(error->arena, message)), number);
}

/* This process */

/* The program's name comes first on the line, and no backslash in it is special. */
static const char *take_program(struct arena *arena, const char **cursor)
{
    struct text program = text_new(arena);
    for (bool quoted = false; **cursor && (quoted || !char_is_space(**cursor)); (*cursor)++) {
        if (**cursor == '"')
            quoted = !quoted;
        else
            text_add_char(&program, **cursor);
    }
    return program.data;
}

struct strings os_start(struct arena *arena, int count, char **arguments)
{
    /* main()'s arguments have been through the ANSI code page, which loses letters. */
    (void)count;
    (void)arguments;
    const char *line = narrow(arena, GetCommandLineW());
    struct strings list = {0};
    for (const char *next = take_program(arena, &line); next;
         next = quoting_take(arena, &line, QUOTING_WINDOWS))
        strings_add(arena, &list, next);
    return list;
}

const char *os_own_path(struct arena *arena, const char *name)
{
    wchar_t *path = arena_allocate(arena, LONGEST_PATH, sizeof *path);
    return GetModuleFileNameW(NULL, path, LONGEST_PATH) > 0 ? narrow(arena, path) : name;
}

const char *os_environment(struct arena *arena, const char *name)
{
    const wchar_t *wide_name = widen(arena, name);
    DWORD count = GetEnvironmentVariableW(wide_name, NULL, 0);
    if (count == 0)
        return NULL;
    wchar_t *value = arena_allocate(arena, count, sizeof *value);
    (void)GetEnvironmentVariableW(wide_name, value, count);
    return narrow(arena, value);
}

const char *os_host_name(struct arena *arena)
{
    wchar_t name[256] = L"";
    DWORD count = COUNT_OF(name);
    return GetComputerNameExW(ComputerNameDnsHostname, name, &count) ? narrow(arena, name) : "";
}

static bool write_all(HANDLE file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        DWORD written = 0;
        if (!WriteFile(file, (const char *)bytes + done, (DWORD)min(size - done, MIB), &written,
                       NULL))
            return false;
        done += written;
    }
    return true;
}

static HANDLE stream_handle(enum os_stream stream)
{
    return GetStdHandle(stream == OS_OUTPUT ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

/* Writing to the handle bypasses the C runtime, which would turn LF into CRLF. */
bool os_write(enum os_stream stream, const char *bytes, size_t size, struct error *error)
{
    HANDLE handle = stream_handle(stream);
    DWORD unused = 0;
    if (!GetConsoleMode(handle, &unused))
        return write_all(handle, bytes, size) || fail_with(error, GetLastError());
    const wchar_t *wide = widen(error->arena, string_copy(error->arena, bytes, size));
    return WriteConsoleW(handle, wide, (DWORD)wcslen(wide), &unused, NULL) ||
           fail_with(error, GetLastError());
}

bool os_is_terminal(enum os_stream stream)
{
    DWORD mode = 0;
    return GetConsoleMode(stream_handle(stream), &mode) &&
           SetConsoleMode(stream_handle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

/* Files */

static HANDLE open_existing(struct arena *arena, const char *path, DWORD access)
{
    return CreateFileW(widen_path(arena, path), access,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static enum os_file_kind handle_kind(HANDLE file, uint64_t *size)
{
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &facts))
        return OS_SPECIAL;
    *size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
    return facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_FILE;
}

enum os_file_kind os_file_kind(const char *path)
{
    struct arena scratch = {0};
    HANDLE file = open_existing(&scratch, path, FILE_READ_ATTRIBUTES);
    arena_release(&scratch);
    if (file == INVALID_HANDLE_VALUE)
        return OS_MISSING;
    uint64_t size = 0;
    enum os_file_kind kind = handle_kind(file, &size);
    (void)CloseHandle(file);
    return kind;
}

bool os_is_executable(const char *path)
{
    return os_file_kind(path) == OS_FILE;
}

/* NULL on a RAM disk or a network drive that cannot name its files. */
static const char *path_of_handle(struct arena *arena, HANDLE file)
{
    DWORD count = GetFinalPathNameByHandleW(file, NULL, 0, 0);
    wchar_t *wide = arena_allocate(arena, (size_t)count + 1, sizeof *wide);
    if (GetFinalPathNameByHandleW(file, wide, count + 1, 0) == 0)
        return NULL;
    char *real = narrow(arena, wide);
    for (char *slash = real; (slash = strchr(slash, '\\')) != NULL;)
        *slash = '/';
    if (string_starts_with(real, "//?/UNC/"))
        return string_format(arena, "//%s", string_after(real, "//?/UNC/"));
    return string_starts_with(real, "//?/") ? string_after(real, "//?/") : real;
}

const char *os_real_path(struct arena *arena, const char *path)
{
    HANDLE file = open_existing(arena, path, FILE_READ_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    const char *real = path_of_handle(arena, file);
    (void)CloseHandle(file);
    return real ? real : path;
}

const char *os_input_path(struct arena *arena)
{
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    return GetFileType(input) == FILE_TYPE_DISK ? path_of_handle(arena, input) : NULL;
}

bool os_list_folder(struct arena *arena, const char *path, struct strings *names,
                    struct error *error)
{
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(widen_path(arena, path_join(arena, path, "*")), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return fail_with(error, GetLastError());
    *names = (struct strings){0};
    do {
        const char *name = narrow(arena, entry.cFileName);
        if (!string_is_one_of(name, ". .."))
            strings_add(arena, names, name);
    } while (FindNextFileW(search, &entry));
    (void)FindClose(search);
    strings_sort(names);
    return true;
}

static bool read_at(void *state, uint64_t offset, void *buffer, size_t size, struct error *error)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED position = {0};
        position.Offset = (DWORD)(offset + done);
        position.OffsetHigh = (DWORD)((offset + done) >> 32);
        DWORD got = 0;
        if (!ReadFile(state, (char *)buffer + done, (DWORD)min(size - done, GIB), &got, &position))
            return fail_with(error, GetLastError());
        if (got == 0)
            return FAIL(error, NULL, "it shrank to %" PRIu64 " bytes or fewer while it was read",
                        offset + done);
        done += got;
    }
    return true;
}

bool os_source_open(struct arena *arena, const char *path, struct source *source,
                    struct error *error)
{
    HANDLE file = open_existing(arena, path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE)
        return fail_with(error, GetLastError());
    *source = (struct source){read_at, file, 0, 0};
    if (handle_kind(file, &source->size) == OS_FILE)
        return true;
    (void)CloseHandle(file);
    return FAIL(error, NULL, "it is not a regular file");
}

void os_source_close(struct source source)
{
    (void)CloseHandle(source.state);
}

bool os_read_all(struct arena *arena, const char *path, size_t limit, struct span *bytes,
                 struct error *error)
{
    HANDLE file = path ? open_existing(arena, path, GENERIC_READ) : GetStdHandle(STD_INPUT_HANDLE);
    if (file == INVALID_HANDLE_VALUE)
        return fail_with(error, GetLastError());
    struct text content = text_new(arena);
    DWORD failure = 0;
    for (DWORD got = 1; got != 0 && content.length <= limit;) {
        char buffer[16 * 1024];
        got = 0;
        if (!ReadFile(file, buffer, sizeof buffer, &got, NULL) &&
            GetLastError() != ERROR_BROKEN_PIPE)
            failure = GetLastError();
        text_add_bytes(&content, buffer, got);
    }
    if (path)
        (void)CloseHandle(file);
    *bytes = (struct span){(const uint8_t *)content.data, content.length};
    return !failure || fail_with(error, failure);
}

/* A virus scanner or another configure may hold the old file for a moment. */
static DWORD move_with_patience(const wchar_t *from, const wchar_t *to)
{
    DWORD failure = 0;
    for (int attempt = 0; attempt < 20; attempt++) {
        if (MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING))
            return 0;
        failure = GetLastError();
        if (failure != ERROR_ACCESS_DENIED && failure != ERROR_SHARING_VIOLATION)
            break;
        Sleep(25);
    }
    return failure;
}

bool os_replace_file(struct arena *arena, const char *path, struct span bytes, struct error *error)
{
    const wchar_t *temporary = widen_path(
        arena, string_format(arena, "%s.%lu-%lu", path, GetCurrentProcessId(), GetTickCount()));
    HANDLE file =
        CreateFileW(temporary, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return fail_with(error, GetLastError());
    DWORD failure = write_all(file, bytes.data, bytes.size) ? 0 : GetLastError();
    (void)CloseHandle(file);
    if (!failure)
        failure = move_with_patience(temporary, widen_path(arena, path));
    if (failure)
        (void)DeleteFileW(temporary);
    return !failure || fail_with(error, failure);
}

/* Child processes */

static wchar_t *environment_without(struct arena *arena, const char *names)
{
    wchar_t *block = GetEnvironmentStringsW();
    if (!block)
        return NULL;
    size_t total = 0;
    while (block[total])
        total += wcslen(block + total) + 1;
    wchar_t *kept = arena_allocate(arena, total + 2, sizeof *kept);
    wchar_t *end = kept;
    for (const wchar_t *entry = block; *entry; entry += wcslen(entry) + 1) {
        char *name = string_lower(arena, narrow(arena, entry));
        name[strcspn(name, "=")] = '\0';
        if (string_is_one_of(name, string_lower(arena, names)))
            continue;
        wmemcpy(end, entry, wcslen(entry));
        end += wcslen(entry) + 1;
    }
    (void)FreeEnvironmentStringsW(block);
    return kept;
}

/* The child gets `input` and `output` and no other handle, so it holds no build's pipe open. */
static DWORD spawn(struct arena *arena, const struct os_command *command, HANDLE input,
                   HANDLE output, PROCESS_INFORMATION *child)
{
    STARTUPINFOEXW startup = {0};
    startup.StartupInfo.cb = sizeof startup;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = input;
    startup.StartupInfo.hStdOutput = output;
    startup.StartupInfo.hStdError = output;
    SIZE_T size = 0;
    (void)InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    startup.lpAttributeList = arena_allocate(arena, size, 1);
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size))
        return GetLastError();

    HANDLE inherited[] = {input, output};
    wchar_t *line = widen(arena, quoting_join_windows(arena, &command->arguments));
    wchar_t *environment = command->unset ? environment_without(arena, command->unset) : NULL;
    DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED;
    bool started =
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  inherited, sizeof inherited, NULL, NULL) &&
        CreateProcessW(NULL, line, NULL, NULL, TRUE, flags, environment, NULL, &startup.StartupInfo,
                       child);
    DWORD failure = started ? 0 : GetLastError();
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    return failure;
}

/* Lets a suspended child run, in a job that ends it when the returned handle closes or we die. */
static HANDLE release_in_job(const PROCESS_INFORMATION *child, DWORD more_limits)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | more_limits;
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job &&
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        (void)AssignProcessToJobObject(job, child->hProcess);
    (void)ResumeThread(child->hThread);
    (void)CloseHandle(child->hThread);
    return job;
}

static bool drain(HANDLE pipe, struct text *output)
{
    char buffer[16 * 1024];
    DWORD got = 0;
    if (!PeekNamedPipe(pipe, NULL, 0, NULL, &got, NULL) || got == 0 ||
        !ReadFile(pipe, buffer, sizeof buffer, &got, NULL))
        return false;
    if (output->length < MIB)
        text_add_bytes(output, buffer, got);
    return true;
}

static struct os_result collect(struct arena *arena, HANDLE process, HANDLE pipe, int timeout_ms)
{
    struct text output = text_new(arena);
    ULONGLONG deadline = GetTickCount64() + (ULONGLONG)timeout_ms;
    while (WaitForSingleObject(process, drain(pipe, &output) ? 0 : 5) != WAIT_OBJECT_0) {
        if (GetTickCount64() >= deadline) {
            (void)TerminateProcess(process, 1);
            return (struct os_result){OS_TIMED_OUT, 0, output.data};
        }
    }
    while (drain(pipe, &output) && GetTickCount64() < deadline)
        continue;
    DWORD status = 0;
    (void)GetExitCodeProcess(process, &status);
    /* An unhandled exception becomes the exit status, and has the top bit set. */
    return (struct os_result){status > INT_MAX ? OS_CRASHED : OS_EXITED, (int)status, output.data};
}

bool os_run(struct arena *arena, const struct os_command *command, struct os_result *result,
            struct error *error)
{
    SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
    HANDLE read_end = NULL;
    HANDLE write_end = NULL;
    if (!CreatePipe(&read_end, &write_end, &inheritable, 64 * 1024))
        return fail_with(error, GetLastError());
    HANDLE nothing = CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                 &inheritable, OPEN_EXISTING, 0, NULL);
    PROCESS_INFORMATION child = {0};
    DWORD failure = spawn(arena, command, nothing, write_end, &child);
    (void)CloseHandle(nothing);
    (void)CloseHandle(write_end);
    if (!failure) {
        HANDLE job = release_in_job(&child, 0);
        *result = collect(arena, child.hProcess, read_end, command->timeout_ms);
        (void)CloseHandle(child.hProcess);
        if (job)
            (void)CloseHandle(job);
    }
    (void)CloseHandle(read_end);
    return !failure || fail_with(error, failure);
}

void os_hand_over(struct arena *arena, const struct strings *arguments, size_t first,
                  struct error *error)
{
    /* Programs split their own command lines, not all alike, so the original text is passed on. */
    (void)arguments;
    const char *line = narrow(arena, GetCommandLineW());
    (void)take_program(arena, &line);
    for (size_t i = 1; i < first; i++)
        (void)quoting_take(arena, &line, QUOTING_WINDOWS);
    line += strspn(line, " \t");

    STARTUPINFOW startup = {0};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = stream_handle(OS_OUTPUT);
    startup.hStdError = stream_handle(OS_ERRORS);
    PROCESS_INFORMATION child = {0};
    if (!CreateProcessW(NULL, widen(arena, line), NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL,
                        &startup, &child)) {
        (void)fail_with(error, GetLastError());
        return;
    }
    /* link.exe starts mspdbsrv.exe, which other links share: it must outlive the job. */
    (void)release_in_job(&child, JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK);
    DWORD status = 1;
    (void)WaitForSingleObject(child.hProcess, INFINITE);
    (void)GetExitCodeProcess(child.hProcess, &status);
    ExitProcess(status);
}

static LONG WINAPI end_quietly(EXCEPTION_POINTERS *exception)
{
    (void)TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

void os_become_expendable(int seconds)
{
    /* The parent's job object ends a hang, even if the parent dies first. */
    (void)seconds;
    (void)SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    (void)SetUnhandledExceptionFilter(end_quietly);
}

/* Threads */

struct crew {
    const struct os_jobs *jobs;
    SRWLOCK lock;
    size_t workers;
    size_t taken;
    size_t finished;
};

static DWORD WINAPI work_through(void *state)
{
    struct crew *crew = state;
    AcquireSRWLockExclusive(&crew->lock);
    size_t worker = crew->workers++;
    while (crew->taken < crew->jobs->count) {
        size_t index = crew->taken++;
        ReleaseSRWLockExclusive(&crew->lock);
        crew->jobs->work(crew->jobs->state, index, worker);
        AcquireSRWLockExclusive(&crew->lock);
        crew->jobs->done(crew->jobs->state, ++crew->finished);
    }
    ReleaseSRWLockExclusive(&crew->lock);
    return 0;
}

void os_run_jobs(const struct os_jobs *jobs)
{
    struct crew crew = {.jobs = jobs, .lock = SRWLOCK_INIT};
    HANDLE threads[OS_MOST_WORKERS - 1];
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    size_t started = 0;
    while (started < COUNT_OF(threads) && started + 1 < system.dwNumberOfProcessors &&
           started + 1 < jobs->count &&
           (threads[started] = CreateThread(NULL, 4 * MIB, work_through, &crew,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL)) != NULL)
        started++;
    (void)work_through(&crew);
    while (started-- > 0) {
        (void)WaitForSingleObject(threads[started], INFINITE);
        (void)CloseHandle(threads[started]);
    }
}

/* Shared libraries */

void *os_library_open(const char *name, struct error *error)
{
    wchar_t path[MAX_PATH] = L"";
    (void)ExpandEnvironmentStringsW(widen(error->arena, name), path, COUNT_OF(path));
    bool bare = path_name(name) == name;
    HMODULE library = NULL;
    SetLastError(ERROR_MOD_NOT_FOUND);
    if (bare || path_is_absolute(narrow(error->arena, path)))
        library = LoadLibraryExW(path, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    if (!library) {
        (void)fail_with(error, GetLastError());
        error_locate(error, name);
    }
    return library;
}

os_function os_library_function(void *library, const char *name)
{
    return (os_function)GetProcAddress(library, name);
}

/* The PCI bus */

static unsigned hexadecimal_after(const wchar_t *id, const wchar_t *label)
{
    const wchar_t *found = wcsstr(id, label);
    wchar_t digits[5] = L"";
    if (found && wcslen(found) >= wcslen(label) + 4)
        wmemcpy(digits, found + wcslen(label), 4);
    return (unsigned)wcstoul(digits, NULL, 16);
}

/* The class is only among the compatible ids, as PCI\CC_0300. */
static unsigned pci_class(DEVINST node)
{
    wchar_t ids[1024] = L"";
    ULONG size = sizeof ids - 2 * sizeof ids[0];
    unsigned class_code = 0;
    if (CM_Get_DevNode_Registry_PropertyW(node, CM_DRP_COMPATIBLEIDS, NULL, ids, &size, 0) ==
        CR_SUCCESS)
        for (const wchar_t *id = ids; *id && class_code == 0; id += wcslen(id) + 1)
            class_code = hexadecimal_after(id, L"CC_");
    return class_code;
}

struct os_pci_devices os_pci_devices(struct arena *arena)
{
    struct os_pci_devices devices = {0};
    ULONG filter = CM_GETIDLIST_FILTER_ENUMERATOR | CM_GETIDLIST_FILTER_PRESENT;
    ULONG count = 0;
    if (CM_Get_Device_ID_List_SizeW(&count, L"PCI", filter) != CR_SUCCESS)
        return devices;
    wchar_t *ids = arena_allocate(arena, (size_t)count + 2, sizeof *ids);
    if (CM_Get_Device_ID_ListW(L"PCI", ids, count, filter) != CR_SUCCESS)
        return devices;
    for (wchar_t *id = ids; *id; id += wcslen(id) + 1) {
        DEVINST node = 0;
        if (CM_Locate_DevNodeW(&node, id, CM_LOCATE_DEVNODE_NORMAL) == CR_SUCCESS)
            *LIST_PUSH(arena, &devices) =
                (struct os_pci_device){narrow(arena, id), hexadecimal_after(id, L"VEN_"),
                                       hexadecimal_after(id, L"DEV_"), pci_class(node)};
    }
    return devices;
}
