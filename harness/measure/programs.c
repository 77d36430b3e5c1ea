#include "harness/measure/programs.h"

#include "schemas/util/alloc.h"
#include "schemas/util/file.h"
#include "schemas/util/text.h"

#include <fcntl.h>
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
};

static const char *const shells[] = {"sh", "bash", "dash", "zsh", "ksh", NULL};
static const char *const interpreters[] = {"python", "pypy",    "perl", "ruby", "node", "lua",
                                           "julia",  "Rscript", "php",  "java", NULL};
static const char *const openers[] = {"exec", "if",    "then",  "elif", "else", "do",
                                      "!",    "while", "until", "{",    NULL};
static const char *const prefixes[] = {"env",  "nice",   "taskset", "numactl", "timeout",
                                       "time", "stdbuf", "setarch", "chrt",    NULL};

/* Ignores a version at the end of the name, as in "python3.11". */
static bool is_one_of(const char *path, const char *const *names)
{
    const char *name = basename(path);
    for (size_t i = 0; names[i]; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(name, names[i], length) == 0 &&
            name[length + strspn(name + length, "0123456789.")] == '\0')
            return true;
    }
    return false;
}

bool program_is_interpreter(const char *name)
{
    return is_one_of(name, shells) || is_one_of(name, interpreters);
}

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

static void add_path(struct program_search *search, const char *path)
{
    struct programs *programs = search->programs;
    struct text_list known = {programs->paths, programs->count};
    if (programs->count < PROGRAMS_LIMIT && !text_list_has(known, path))
        programs->paths[programs->count++] = arena_strdup(search->arena, path);
}

static bool add_command(struct program_search *search, const char *const *argv,
                        struct error *error);

/* Treats the first word that names a program as the start of a command. */
static void add_first_command(struct program_search *search, const char *const *words)
{
    struct error ignored;
    for (; *words; words++)
        if (**words != '-' && !strchr(*words, '=') && add_command(search, words, &ignored))
            return;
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
    while (*words && (strchr(*words, '=') || (!strchr(*words, '/') && is_one_of(*words, openers))))
        words++;
    return words;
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
        struct error ignored;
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
            add_command(search, first, &ignored);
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
    size_t i = 1;
    for (; argv[i] && argv[i][0] == '-'; i++) {
        bool shell = is_one_of(argv[0], shells);
        char last = argv[i][strlen(argv[i]) - 1];
        bool code_follows = argv[i][1] != '-' && strchr(shell ? "c" : "cem", last);
        if (code_follows && shell && argv[i + 1])
            add_shell_line(search, argv[i + 1]);
        if (code_follows)
            return;
    }
    SCOPED_FREE char *path = argv[i] ? path_join(search->directory, argv[i]) : NULL;
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        add_path(search, path);
}

static void add_interpreter(struct program_search *search, const char *path)
{
    char head[256];
    read_head(path, head, sizeof head);
    if (strncmp(head, "#!", 2) != 0)
        return;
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
        else if (is_one_of(argv[0], prefixes))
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
