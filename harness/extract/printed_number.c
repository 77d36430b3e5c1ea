/* Reads the number that a pattern selected, after checking that the text around it does not belong
 * to the same number. docs/metrics.md lists the rules. Each check looks at most NUMBER_SIZE bytes
 * to either side, so many matches cost linear time. */
#include "harness/extract/internal.h"

#include "schemas/util/array.h"
#include "schemas/util/number.h"
#include "schemas/util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define NUMBER_SIZE 128
#define MINUS_SIGN "\u2212"
#define EXPONENT_LETTERS "eEdDqQ"
#define UNIT_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\u00B5\u03BC"

/* The number and its surroundings on its line, with a '-' for each Unicode minus. NULs pad both
 * ends, so a check may look a few bytes past either. */
struct excerpt {
    char bytes[3 * NUMBER_SIZE + 32];
    const char *start;
    const char *end;
    const char *match_start; /* cut to the excerpt */
    const char *match_end;
    unsigned before; /* automaton_separators */
    unsigned after;
};

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte)
{
    return isalpha((unsigned char)byte) || byte == '_';
}

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static const char *skip_forward(const char *at, const char *bytes)
{
    return at + strspn(at, bytes);
}

static const char *skip_back(const char *at, const char *bytes)
{
    while (is_one_of(at[-1], bytes))
        at--;
    return at;
}

static size_t digits_at(const char *at)
{
    return strspn(at, "0123456789");
}

static size_t digits_before(const char *at)
{
    return (size_t)(at - skip_back(at, "0123456789"));
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static char *copy_piece(char *to, const char *from, const char *end)
{
    while (from < end) {
        bool is_minus =
            end - from >= 3 && (starts_with(from, MINUS_SIGN) || starts_with(from, "\u2013"));
        *to++ = (char)(is_minus ? '-' : *from);
        from += is_minus ? 3 : 1;
    }
    return to;
}

/* False if the number is too long. */
static bool take_excerpt(const struct match *match, struct excerpt *excerpt)
{
    const char *start = match->number;
    const char *end = match->number_end;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    if (end - start >= NUMBER_SIZE)
        return false;
    /* A set such as [0-9.] also takes the full stop of a sentence. */
    if (end - start > 1 && is_one_of(end[-1], ".,") && is_digit(end[-2]) && !is_digit(*end))
        end--;
    const char *first = start;
    while (first > match->text && first[-1] != '\n' && start - first < NUMBER_SIZE)
        first--;
    const char *last = end;
    while (*last && *last != '\n' && last - end < NUMBER_SIZE)
        last++;
    const char *match_start = match->start > first ? match->start : first;
    const char *match_end = match->end < last ? match->end : last;

    char *to = excerpt->bytes + 16;
    excerpt->match_start = to = copy_piece(to, first, match_start);
    excerpt->start = to = copy_piece(to, match_start, start);
    excerpt->end = to = copy_piece(to, start, end);
    excerpt->match_end = to = copy_piece(to, end, match_end);
    copy_piece(to, match_end, last);
    excerpt->before = match->before;
    excerpt->after = match->after;
    return true;
}

static bool cuts_digits(const struct excerpt *number)
{
    if (is_digit(*number->end))
        return true;
    if (*number->end == '.' && is_digit(number->end[1]))
        return true;
    const char *start = number->start;
    if (is_one_of(*start, "+-"))
        return false;
    if (start[-1] != '.')
        return is_digit(start[-1]);
    return !is_letter(start[-2]) && start[-2] != '.'; /* "run.5" and "time....5" hold a whole 5 */
}

/* Whether a dash after a digit is a sign, as in Fortran's fixed columns: 1.0E+00-2.0E+00, or
 * 5.25-1.50. A range has no exponents and only one dash, and ascends. */
static bool is_sign_in_column(const char *dash)
{
    const char *start = skip_back(dash, "0123456789.");
    if (is_one_of(start[-1], "+-") && is_one_of(start[-2], EXPONENT_LETTERS) && is_digit(start[-3]))
        return true;
    if (!memchr(start, '.', (size_t)(dash - start)))
        return false;
    const char *end = skip_forward(dash + 1, "0123456789.");
    if (start[-1] == '-' && !is_letter(start[-2]))
        return true;
    if (*end == '-' && is_digit(end[1]))
        return true;
    double previous = 0;
    double next = 0;
    return number_scan_real(start, &previous) && number_scan_real(dash + 1, &next) &&
           next < previous;
}

/* A dash after a word or a number joins a label or a range, and several draw a line. */
static bool cuts_sign(const struct excerpt *number)
{
    const char *start = number->start;
    if (start[-1] != '-' || (number->before & AUTOMATON_DASH))
        return false;
    if (is_digit(start[-2]))
        return is_sign_in_column(start - 1);
    return !is_letter(start[-2]) && start[-2] != '-';
}

static bool takes_dash_of_range(const struct excerpt *number)
{
    return *number->start == '-' && is_digit(number->start[-1]) &&
           !is_sign_in_column(number->start);
}

static bool ends_mantissa(const char *at)
{
    return is_digit(at[-1]) || (at[-1] == '.' && is_digit(at[-2]));
}

/* Fortran leaves the letter out of an exponent of three digits, as in 1.0-100. */
static bool is_bare_exponent(const char *sign)
{
    if (!is_one_of(*sign, "+-") || digits_at(sign + 1) != 3 || sign[1] == '0')
        return false;
    if (sign[4] == '.' && is_digit(sign[5]))
        return false;
    const char *point = sign - digits_before(sign) - 1;
    return *point == '.' && digits_before(point) <= 1 && ends_mantissa(sign);
}

/* Whether "10^" or the like is at `at`. */
static bool is_power_of_ten(const char *at)
{
    static const char *const powers[] = {"10^",      "10**",     "10\u00B9",
                                         "10\u00B2", "10\u00B3", "10\xE2\x81"};
    for (size_t i = 0; i < ARRAY_COUNT(powers); i++)
        if (starts_with(at, powers[i]))
            return true;
    return false;
}

static bool drops_exponent(const struct excerpt *number)
{
    const char *after = number->end + (*number->end == '.');
    if (is_one_of(*after, EXPONENT_LETTERS "^"))
        return is_digit(after[1 + is_one_of(after[1], "+-")]);
    if (is_bare_exponent(after))
        return !(number->after & AUTOMATON_DASH);
    const char *factor = skip_forward(after, " x*\u00D7\u00B7");
    return is_power_of_ten(number->start) ||
           (factor > skip_forward(after, " ") && is_power_of_ten(factor));
}

static bool drops_mantissa(const struct excerpt *number)
{
    const char *sign = number->start - is_one_of(number->start[-1], "+-");
    if (is_one_of(sign[-1], EXPONENT_LETTERS "^"))
        return ends_mantissa(sign - 1);
    if (starts_with(sign - 2, "**"))
        return is_digit(sign[-3]);
    return is_bare_exponent(sign) && !(number->before & AUTOMATON_DASH);
}

static bool cuts_other_base(const struct excerpt *number)
{
    const char *mark = number->end;
    if (!is_one_of(*mark, "xXob") || mark - number->start != 1 || *number->start != '0')
        mark = skip_back(number->start, "0123456789abcdefABCDEF.pP+-") - 1;
    if (mark[1] == '0' && mark[2] == 'b')
        mark += 2; /* the b of 0b101 was skipped as a hexadecimal digit */
    return is_one_of(*mark, "xXob") && mark[-1] == '0' && !isalnum((unsigned char)mark[-2]) &&
           mark[-2] != '.' && isxdigit((unsigned char)mark[1]);
}

enum time_unit {
    TIME_UNIT_NONE,
    TIME_UNIT_NANOSECOND,
    TIME_UNIT_MICROSECOND,
    TIME_UNIT_MILLISECOND,
    TIME_UNIT_SECOND,
    TIME_UNIT_MINUTE,
    TIME_UNIT_HOUR,
    TIME_UNIT_DAY,
};

/* The unit that the word at `at` names. A single capital, such as M or D, names none. */
static enum time_unit time_unit_at(const char *at)
{
    static const char *const units[] = {" ns nsec ",
                                        " us usec \u00B5s \u03BCs ",
                                        " ms msec ",
                                        " s sec secs second seconds ",
                                        " m min mins minute minutes ",
                                        " h hr hrs hour hours ",
                                        " d day days "};
    size_t length = strspn(at, UNIT_LETTERS);
    char word[16];
    if (length == 0 || length > sizeof word - 3)
        return TIME_UNIT_NONE;
    snprintf(word, sizeof word, " %.*s ", (int)length, at);
    for (size_t i = 0; i < ARRAY_COUNT(units); i++)
        if (length == 1 ? strstr(units[i], word) : strcasestr(units[i], word))
            return (enum time_unit)(TIME_UNIT_NANOSECOND + i);
    return TIME_UNIT_NONE;
}

/* If the number that ends at `end` is one part of a duration such as 1:02.5, 1m2.5s or "1 min,
 * 2 s", returns the start of the next part. Otherwise NULL. */
static const char *next_time_part(const char *end)
{
    const char *start = end - digits_before(end);
    if (start == end || start[-1] == '.')
        return NULL;
    /* "rank3:12.5" is a label and its value. Slurm puts days before a dash: 1-02:03:04. */
    if (*end == ':' || (*end == '-' && digits_at(end + 1) == 2 && end[3] == ':'))
        return !is_letter(start[-1]) && digits_at(end + 1) == 2 && end[1] < '6' ? end + 1 : NULL;
    const char *word = end + (*end == ' ');
    enum time_unit unit = time_unit_at(word);
    if (unit == TIME_UNIT_NONE)
        return NULL;
    const char *word_end = skip_forward(word, UNIT_LETTERS);
    /* After minutes, the next part may be padded: "1m  3.50s". After seconds, a comma or padding
     * starts another figure: "12 s, 3 ms each". So does a space in "5 ms 250 us". */
    const char *next = word_end;
    if (unit >= TIME_UNIT_MINUTE)
        next = skip_forward(next + is_one_of(*next, ",:."), " ");
    else if (unit == TIME_UNIT_SECOND || word == end)
        next += *next == ' ';
    next += starts_with(next, "and ") ? strlen("and ") : 0;
    if (!is_digit(*next))
        return NULL;
    if (next == word_end)
        return next;
    const char *next_end = skip_forward(next, "0123456789.");
    enum time_unit next_unit = time_unit_at(next_end + (*next_end == ' '));
    bool is_clock = *next_end == ':' && unit == TIME_UNIT_DAY; /* "1 day, 2:03:04" */
    return is_clock || (next_unit != TIME_UNIT_NONE && next_unit < unit) ? next : NULL;
}

/* The end of the part that comes before the one at `start`, or NULL. */
static const char *previous_time_part(const char *start)
{
    const char *end = skip_back(start, UNIT_LETTERS " ,:.-");
    return next_time_part(end) == start ? end : NULL;
}

/* Leading parts that are zero may be left out: 0m59.1s is 59.1 seconds. */
static bool cuts_duration(const struct excerpt *number)
{
    if (next_time_part(number->end))
        return true;
    for (const char *end = previous_time_part(number->start); end;) {
        const char *start = end - digits_before(end);
        if (skip_forward(start, "0") < end)
            return true;
        end = previous_time_part(start);
    }
    return false;
}

/* The digits and points around the number that one separator joins, such as 1,234.5 */
struct digit_groups {
    const char *start;
    const char *end;
    const char *separator;
};

static struct digit_groups find_groups(const struct excerpt *number, const char *separator)
{
    size_t width = strlen(separator);
    const char *start = number->start + is_one_of(*number->start, "+-");
    const char *end = skip_forward(start, "0123456789.");
    while (starts_with(start - width, separator) && digits_before(start - width) > 0)
        start = skip_back(start - width, "0123456789.");
    while (is_digit(end[-1]) && starts_with(end, separator) && is_digit(end[width]))
        end = skip_forward(end + width, "0123456789.");
    return (struct digit_groups){start, skip_back(end, "."), separator};
}

/* Whether the groups can be read as one number: 1,234,567.5, or 12,34,567 as in India. */
static bool groups_thousands(struct digit_groups groups)
{
    const char *at = groups.start;
    size_t digits = digits_at(at);
    if (digits < 1 || digits > 3 || *at == '0')
        return false;
    size_t count = 0;
    for (at += digits; at < groups.end && *at != '.'; at += digits, count++) {
        at += strlen(groups.separator);
        digits = digits_at(at);
        if (digits != 3 && (digits != 2 || *groups.separator != ','))
            return false;
    }
    return count > 0 && digits == 3 && !memmem(at, (size_t)(groups.end - at), groups.separator, 1);
}

/* 1,9 or 1.234,5 */
static bool has_decimal_comma(struct digit_groups groups)
{
    const char *at = groups.start + digits_at(groups.start);
    while (*at == '.' && digits_at(at + 1) == 3)
        at += 4;
    return *at == ',' && at < groups.end && at + 1 + digits_at(at + 1) == groups.end;
}

static bool cuts_at_comma(const struct excerpt *number)
{
    struct digit_groups groups = find_groups(number, ",");
    if (!groups_thousands(groups) && !has_decimal_comma(groups))
        return false;
    const char *start = groups.start - is_one_of(groups.start[-1], "+-");
    bool has_more_fields = *groups.end == ',' && groups.end[1] && groups.end[1] != ' ';
    if (start[-1] == ',' || (!start[-1] && has_more_fields))
        return false; /* fields of a CSV row */
    if (!((number->before | number->after) & AUTOMATON_COMMA))
        return true;
    bool is_matched_whole = number->match_start <= groups.start && number->match_end >= groups.end;
    bool is_whole_line = !start[-1] && !*groups.end;
    return !is_matched_whole && !is_whole_line && !is_letter(start[-1]);
}

/* Whether the digits at `start` end a label or a date: L2, thread-1, 2026-12-26. */
static bool ends_label(const char *start)
{
    if (start[-1] == '-')
        return is_letter(start[-2]) || (digits_before(start - 1) == 2 && start[-4] == '-');
    return is_letter(start[-1]);
}

/* The end of a label, as in run_1_250 or "L2 250", starts no group of thousands. */
static bool is_grouped_by(const struct excerpt *number, const char *separator)
{
    struct digit_groups groups = find_groups(number, separator);
    if (ends_label(groups.start) && groups.start < number->start)
        groups.start = skip_forward(groups.start, "0123456789.") + strlen(separator);
    return groups_thousands(groups);
}

static bool cuts_at_mark(const struct excerpt *number)
{
    /* Apostrophes, then the no-break, figure, thin and narrow spaces. */
    static const char *const marks[] = {"_",    "'",      "\u2019", "\u00A0",
                                        "\xA0", "\u2007", "\u2009", "\u202F"};
    for (size_t i = 0; i < ARRAY_COUNT(marks); i++)
        if (is_grouped_by(number, marks[i]))
            return true;
    return false;
}

/* "3 250" is two columns only if the pattern spells out the space and matches both. */
static bool cuts_at_space(const struct excerpt *number)
{
    const char *start = number->start;
    const char *end = number->end;
    if ((number->before & AUTOMATON_SPACE) && is_digit(start[-2]) &&
        number->match_start <= start - 2)
        return false;
    if ((number->after & AUTOMATON_SPACE) && is_digit(end[1]) && number->match_end >= end + 2)
        return false;
    return is_grouped_by(number, " ");
}

#define USE_C_LOCALE "run the program with LC_ALL=C in its `env`"

static const struct {
    bool (*applies)(const struct excerpt *number);
    const char *fault;
} cuts[] = {
    {cuts_other_base, "a number that is not decimal; have the program print it in decimal"},
    {cuts_digits, "a number; match all of its digits and its point, as [-+0-9.eE]+ does, and put "
                  "no .* just before the group"},
    {cuts_duration, "a time in several units; have the program print it in one, as `time -p` does"},
    {drops_exponent, "a number with an exponent; match it with [-+0-9.eEdD]+"},
    {drops_mantissa, "a number with an exponent; match it with [-+0-9.eEdD]+"},
    {cuts_sign, "a negative number; match its sign too, as [-+0-9.eE]+ does"},
    {takes_dash_of_range, "a range, or else a negative number that touches the one before it; "
                          "leave a range's dash out of the group, or print a space before a sign"},
    {cuts_at_comma, "a number with a comma; " USE_C_LOCALE ", or, if the comma parts two values, "
                    "match both and the comma"},
    {cuts_at_mark, "a number with thousands separators; " USE_C_LOCALE},
    {cuts_at_space, "a number with spaces between its thousands; " USE_C_LOCALE ", or, if these "
                    "are columns, match the next column too"},
};

/* Copies the number with Fortran's exponents written as C writes them. "2d5" is left alone, since
 * Fortran always prints a point or a signed exponent. */
static void copy_as_c(const struct excerpt *number, char text[2 * NUMBER_SIZE])
{
    bool has_point = false;
    for (const char *at = number->start; at < number->end; at++) {
        has_point |= *at == '.';
        if (at > number->start && is_bare_exponent(at))
            *text++ = 'e';
        bool is_fortran = is_one_of(*at, "dDqQ") && (has_point || is_one_of(at[1], "+-"));
        *text++ = (char)(is_fortran ? 'e' : *at);
    }
    *text = '\0';
}

static int line_of(const struct match *match)
{
    return text_place("", match->text, (size_t)(match->number - match->text)).line;
}

static bool refuse_cut(const struct match *match, const struct excerpt *number, const char *fault,
                       struct error *error)
{
    const int context = 20;
    const char *first = number->start;
    while (first[-1] && number->start - first < context)
        first--;
    error_format(error, STATUS_INCOMPLETE, "line %d: \"%.*s\" in \"%.*s\" is only part of %s",
                 line_of(match), (int)(number->end - number->start), number->start,
                 (int)(number->end - first) + context, first, fault);
    text_make_valid(error->message);
    return false;
}

bool printed_number_read(const struct match *match, bool is_list, struct value *value,
                         struct error *error)
{
    struct excerpt number = {0};
    char text[2 * NUMBER_SIZE] = "";
    if (take_excerpt(match, &number))
        copy_as_c(&number, text);
    double real = 0;
    if (!number_parse_real(text, &real)) {
        ptrdiff_t length = match->number_end - match->number;
        error_format(error, STATUS_INCOMPLETE, "line %d: \"%.*s\" %s", line_of(match),
                     length < NUMBER_SIZE ? (int)length : NUMBER_SIZE, match->number,
                     strchr(text, ',')
                         ? "is not a number; a comma can mean two things, so " USE_C_LOCALE
                         : "is not a finite number");
        text_make_valid(error->message);
        return false;
    }
    for (size_t i = 0; i < ARRAY_COUNT(cuts); i++) {
        if (is_list && cuts[i].applies == cuts_at_space)
            continue;
        if (cuts[i].applies(&number))
            return refuse_cut(match, &number, cuts[i].fault, error);
    }
    int64_t integer = 0;
    *value = number_parse_integer(text, &integer) ? value_integer(integer) : value_real(real);
    return true;
}
