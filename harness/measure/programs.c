#include "harness/measure/programs.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/text.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_WORDS = 32, /* of a "#!" line, or of one command in a shell line */
    MOST_DEPTH = 8,
};

struct program_search {
    const struct environment *environment;
    const char *directory;
    struct arena *arena;
    struct programs *programs;
    enum programs_reach reach;
    int depth;

    bool preloads;              /* LD_PRELOAD is set for the command being read */
    bool preload_taken;         /* a dynamic program gets it */
    const char *static_program; /* one that ignores it */
};

static const char *const openers[] = {"exec", "if",    "then",  "elif", "else", "do",
                                      "!",    "while", "until", "{",    NULL};
static const char *const prefixes[] = {"nice",   "taskset", "numactl", "timeout", "time",
                                       "stdbuf", "setarch", "chrt",    NULL};

static void read_head(const char *path, char *head, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t got = descriptor >= 0 ? read(descriptor, head, size - 1) : 0;
    head[got > 0 ? got : 0] = '\0';
    if (descriptor >= 0)
        close(descriptor);
}

bool program_is_compiled(const char *path)
{
    char head[5];
    read_head(path, head, sizeof head);
    return strcmp(head, "\177ELF") == 0;
}

bool program_is_static(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    bool is_static = read(descriptor, &header, sizeof header) == sizeof header &&
                     memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                     header.e_phentsize == sizeof segment;
    for (size_t i = 0; is_static && i < header.e_phnum; i++)
        is_static = pread(descriptor, &segment, sizeof segment,
                          (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
                    segment.p_type != PT_INTERP;
    close(descriptor);
    return is_static;
}

static void add_path(struct program_search *search, const char *path)
{
    struct programs *programs = search->programs;
    struct text_list known = {programs->paths, programs->count};
    if (programs->count < PROGRAMS_LIMIT && !text_list_has(known, path))
        programs->paths[programs->count++] = arena_strdup(search->arena, path);
}

static bool add_command(struct program_search *search, const char *const *argv,
                        struct error *error);

static void note_assignment(struct program_search *search, const char *word)
{
    static const char name[] = "LD_PRELOAD=";
    if (strncmp(word, name, strlen(name)) == 0)
        search->preloads = word[strlen(name)] != '\0';
}

static void note_preloaded(struct program_search *search, const char *path)
{
    if (!search->preloads || !program_is_compiled(path))
        return;
    /* The loader, run as a program, has no loader of its own. */
    if (program_is_static(path) && strncmp(basename(path), "ld-", strlen("ld-")) != 0)
        search->static_program = arena_strdup(search->arena, path);
    else
        search->preload_taken = true;
}

/* Treats the first word that names a program as the start of a command. */
static void add_first_command(struct program_search *search, const char *const *words)
{
    struct error ignored;
    for (; *words; words++) {
        note_assignment(search, *words);
        if (**words != '-' && !strchr(*words, '=') && add_command(search, words, &ignored))
            return;
    }
}

/* Splits at blanks, in place, and takes off quotes that enclose a whole word. */
static void split_plainly(char *text, const char **words)
{
    size_t count = 0;
    char *rest = NULL;
    for (char *word = strtok_r(text, " \t\r", &rest); word && count < MOST_WORDS;
         word = strtok_r(NULL, " \t\r", &rest)) {
        size_t length = strlen(word);
        if (length > 2 && strchr("'\"", word[0]) && word[length - 1] == word[0]) {
            word[length - 1] = '\0';
            word++;
        }
        words[count++] = word;
    }
    words[count] = NULL;
}

/* The length of the command that `line` begins with: up to an operator outside quotes. */
static size_t command_length(const char *line)
{
    char quote = 0;
    size_t i = 0;
    for (; line[i]; i++) {
        bool redirects = line[i] == '&' && i > 0 && strchr("<>", line[i - 1]);
        if (line[i] == '\\' && quote != '\'' && line[i + 1])
            i++;
        else if (quote && line[i] == quote)
            quote = 0;
        else if (!quote && strchr("'\"", line[i]))
            quote = line[i];
        else if (!quote && !redirects && strchr(";&|()\n", line[i]))
            break;
    }
    return i;
}

/* False if only the shell can expand `folder`; the commands that follow cannot be found then. */
static bool follow_cd(struct program_search *search, const char *folder)
{
    if (!folder || strpbrk(folder, "$`~*?'\"\\") || folder[0] == '-')
        return false;
    SCOPED_FREE char *path = path_join(search->directory, folder);
    search->directory = arena_strdup(search->arena, path);
    return true;
}

static const char *const *skip_to_program(const char *const *words)
{
    while (*words &&
           (strchr(*words, '=') || (!strchr(*words, '/') && program_is_one_of(*words, openers))))
        words++;
    return words;
}

/* `first` is the program among the command's `words`. */
static void add_shell_command(struct program_search *search, const char *const *words,
                              const char *const *first)
{
    bool exports = strcmp(*first, "export") == 0;
    bool preloads = search->preloads;
    for (; *words && (exports || words < first); words++)
        note_assignment(search, *words);
    struct error ignored;
    add_command(search, first, &ignored);
    if (!exports)
        search->preloads = preloads;
}

static void add_shell_line(struct program_search *search, const char *line)
{
    const char *start = search->directory;
    const char *outside_parentheses = start;
    bool any_command = false;
    bool past_first_pipeline = false;
    while (*line) {
        size_t length = command_length(line);
        char *command = arena_strndup(search->arena, line, length);
        const char *words[MOST_WORDS + 1] = {NULL};
        split_plainly(command, words);
        const char *const *first = skip_to_program(words);
        if (*first && past_first_pipeline) {
            search->programs->has_later = true;
            if (search->reach == PROGRAMS_FIRST)
                break;
        }
        if (*first && strcmp(*first, "cd") == 0) {
            if (!follow_cd(search, first[1]))
                break;
        } else if (*first) {
            any_command = true;
            add_shell_command(search, words, first);
        }
        line += length;
        if (*line == '(')
            outside_parentheses = search->directory;
        if (*line == ')')
            search->directory = outside_parentheses;
        past_first_pipeline |= any_command && (line[0] != '|' || line[1] == '|');
        line += *line != '\0';
    }
    search->directory = start;
}

static void add_script(struct program_search *search, const char *const *argv)
{
    struct words scripts = {.arena = search->arena};
    const char *line = interpreter_read(argv, &scripts);
    for (size_t i = 0; i < scripts.list.count; i++) {
        SCOPED_FREE char *path = path_join(search->directory, scripts.list.items[i]);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            add_path(search, path);
    }
    if (line)
        add_shell_line(search, line);
    else
        search->preload_taken |= search->preloads;
}

/* The value of the option that `*argv` is, as in "-Cdir", "-C dir" or "--chdir=dir"; or NULL. Moves
 * `*argv` to the word that holds the value. */
static const char *take_value(const char *const **argv, const char *letter, const char *name)
{
    const char *word = **argv;
    if (strcmp(word, letter) == 0 || strcmp(word, name) == 0)
        return (*argv)[1] ? *++*argv : NULL;
    if (strncmp(word, letter, strlen(letter)) == 0)
        return word + strlen(letter);
    bool joined = strncmp(word, name, strlen(name)) == 0 && word[strlen(name)] == '=';
    return joined ? word + strlen(name) + 1 : NULL;
}

/* env may change the folder, and may split one word into a whole command. */
static void add_behind_env(struct program_search *search, const char *const *argv)
{
    const char *start = search->directory;
    struct words command = {.arena = search->arena};
    for (argv++; *argv && **argv == '-' && !command.list.count; argv++) {
        const char *folder = take_value(&argv, "-C", "--chdir");
        const char *line = folder ? NULL : take_value(&argv, "-S", "--split-string");
        const char *words[MOST_WORDS + 1] = {NULL};
        if (folder)
            follow_cd(search, folder);
        if (line)
            split_plainly(arena_strdup(search->arena, line), words);
        words_add_all(&command, words);
    }
    words_add_all(&command, argv);
    if (command.list.count)
        add_first_command(search, command.list.items);
    search->directory = start;
}

static void add_interpreter(struct program_search *search, const char *path)
{
    char head[256];
    read_head(path, head, sizeof head);
    if (strncmp(head, "#!", 2) != 0) {
        note_preloaded(search, path);
        return;
    }
    const char *words[MOST_WORDS + 1];
    head[strcspn(head, "\n")] = '\0';
    split_plainly(head + 2, words);
    add_first_command(search, words);
}

static bool add_command(struct program_search *search, const char *const *argv, struct error *error)
{
    SCOPED_FREE char *path =
        environment_find_program(search->environment, argv[0], search->directory, error);
    if (!path)
        return false;
    add_path(search, path);
    if (++search->depth < MOST_DEPTH && search->programs->count < PROGRAMS_LIMIT) {
        if (program_is_interpreter(argv[0]))
            add_script(search, argv);
        else if (program_is_one_of(argv[0], WORDS("env")))
            add_behind_env(search, argv);
        else if (program_is_one_of(argv[0], prefixes))
            add_first_command(search, argv + 1);
        else
            add_interpreter(search, path);
    }
    search->depth--;
    return true;
}

bool programs_find(const char *const *argv, const struct environment *environment,
                   const char *directory, enum programs_reach reach, struct arena *arena,
                   struct programs *programs, struct error *error)
{
    struct program_search search = {.environment = environment,
                                    .directory = directory,
                                    .arena = arena,
                                    .programs = programs,
                                    .reach = reach};
    *programs = (struct programs){0};
    return add_command(&search, argv, error);
}

const char *programs_ignoring_preload(const char *const *argv,
                                      const struct environment *environment, const char *directory,
                                      struct arena *arena)
{
    const char *preload = environment_get(environment, "LD_PRELOAD");
    struct programs programs = {0};
    struct program_search search = {
        .environment = environment,
        .directory = directory,
        .arena = arena,
        .programs = &programs,
        .reach = PROGRAMS_ALL,
        .preloads = preload && *preload && !text_equal(preload, getenv("LD_PRELOAD")),
    };
    struct error ignored;
    add_command(&search, argv, &ignored);
    return search.preload_taken ? NULL : search.static_program;
}
