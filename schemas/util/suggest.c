#include "schemas/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_WORD = 63
};

static size_t least(size_t first, size_t second)
{
    return first < second ? first : second;
}

static bool same_letter(char first, char second)
{
    return tolower((unsigned char)first) == tolower((unsigned char)second);
}

/* Edits that turn one word into the other; swapping two neighbours is one, and case is free. */
static size_t edit_distance(const char *word, size_t length, const char *other, size_t other_length)
{
    size_t rows[3][LONGEST_WORD + 1] = {{0}};
    for (size_t j = 0; j <= other_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= other_length; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !same_letter(word[i - 1], other[j - 1]));
            if (i > 1 && j > 1 && same_letter(word[i - 1], other[j - 2]) &&
                same_letter(word[i - 2], other[j - 1]))
                row[j] = least(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[length % 3][other_length];
}

const char *text_suggest(const char *word, const char *const *candidates, size_t count)
{
    size_t length = strlen(word);
    if (length > LONGEST_WORD)
        return NULL;
    const char *best = NULL;
    size_t to_beat = length / 4 + 2;
    for (size_t i = 0; i < count; i++) {
        size_t candidate_length = candidates[i] ? strlen(candidates[i]) : 0;
        if (candidate_length == 0 || candidate_length > LONGEST_WORD)
            continue;
        size_t distance = edit_distance(word, length, candidates[i], candidate_length);
        if (distance < to_beat) {
            best = candidates[i];
            to_beat = distance;
        }
    }
    return best;
}
