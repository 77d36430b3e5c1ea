#include "harness/measure/interpreters.h"

#include <string.h>

/* Each text of letters lists short options, which may be grouped as in "-eo pipefail". */
struct interpreter {
    const char *const *names;
    const char *with_value;  /* the rest of the word is the value, or else the next word */
    const char *with_suffix; /* the rest of the word is the value, even if it is empty */
    const char *with_code;   /* gives the code itself, so that no script follows */
    const char *const *long_with_value;
    bool is_shell;
};

static const struct interpreter interpreters[] = {
    {WORDS("sh", "bash", "dash", "zsh", "ksh"), "oO", "", "c", WORDS("--rcfile", "--init-file"),
     true},
    {WORDS("python", "pypy"), "WXQ", "", "cm", WORDS("--check-hash-based-pycs", "--jit"), false},
    {WORDS("perl"), "I", "CdDFimMVx", "eE", WORDS(NULL), false},
    {WORDS("ruby"), "CEIr", "FiKWx", "e", WORDS("--enable", "--disable", "--encoding"), false},
    {WORDS("node"), "Cr", "", "ep",
     WORDS("--require", "--import", "--loader", "--experimental-loader", "--conditions",
           "--env-file", "--title", "--cpu-prof-dir", "--cpu-prof-name"),
     false},
    {WORDS("lua"), "le", "", "", WORDS(NULL), false},
    {WORDS("julia"), "CHJLpt", "gO", "eEm",
     WORDS("--threads", "--procs", "--load", "--sysimage", "--cpu-target", "--machine-file",
           "--gcthreads"),
     false},
    {WORDS("Rscript"), "", "", "e", WORDS(NULL), false},
    {WORDS("php"), "cdz", "", "r", WORDS("--define", "--php-ini"), false},
    /* Java's options are whole words, and are not grouped. */
    {WORDS("java"), NULL, NULL, NULL,
     WORDS("-cp", "-classpath", "--class-path", "-p", "--module-path", "--add-modules",
           "--add-opens", "--add-exports", "--source"),
     false},
    {0},
};

bool program_is_one_of(const char *path, const char *const *names)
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

static const struct interpreter *find_interpreter(const char *name)
{
    for (const struct interpreter *interpreter = interpreters; interpreter->names; interpreter++)
        if (program_is_one_of(name, interpreter->names))
            return interpreter;
    return NULL;
}

bool program_is_interpreter(const char *name)
{
    return find_interpreter(name) != NULL;
}

/* Whether the next word is this option's value. Sets `*has_code` if the option gives the code. */
static bool takes_next_word(const struct interpreter *interpreter, const char *option,
                            bool *has_code)
{
    if (option[1] == '-' || !interpreter->with_value)
        return text_index(interpreter->long_with_value, option) >= 0;
    /* A shell takes the value from the next word even within a group, as in "-oe pipefail". */
    if (interpreter->is_shell) {
        *has_code |= strpbrk(option, interpreter->with_code) != NULL;
        return strpbrk(option, interpreter->with_value) != NULL;
    }
    for (const char *letter = option + 1; *letter; letter++) {
        if (strchr(interpreter->with_value, *letter))
            return letter[1] == '\0';
        if (strchr(interpreter->with_suffix, *letter))
            return false;
        *has_code |= strchr(interpreter->with_code, *letter) != NULL;
    }
    return false;
}

const char *interpreter_read(const char *const *argv, struct words *scripts)
{
    const struct interpreter *interpreter = find_interpreter(argv[0]);
    bool has_code = false;
    for (argv++; *argv; argv++) {
        bool is_option = **argv == '-' || (**argv == '+' && interpreter->is_shell);
        if (!is_option && has_code)
            return *argv;
        if (!is_option) {
            words_add(scripts, "%s", *argv);
            return NULL;
        }
        bool has_value = takes_next_word(interpreter, *argv, &has_code);
        if (has_code && !interpreter->is_shell)
            return NULL;
        if (has_value && argv[1])
            words_add(scripts, "%s", *++argv);
    }
    return NULL;
}
