#include "schemas/util/slurm_time.h"

#include "schemas/util/array.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    MOST_DIGITS = 9,
};

/* Returns what follows the digits, or NULL. */
static const char *scan_field(const char *text, int64_t *value)
{
    size_t digits = 0;
    for (*value = 0; digits < MOST_DIGITS && isdigit((unsigned char)text[digits]); digits++)
        *value = *value * 10 + (text[digits] - '0');
    return digits ? text + digits : NULL;
}

bool slurm_time_parse(const char *text, int64_t *seconds)
{
    if (!strcasecmp(text, "UNLIMITED") || !strcasecmp(text, "INFINITE")) {
        *seconds = SLURM_UNLIMITED;
        return true;
    }
    int64_t days = 0;
    int64_t fields[3] = {0};
    size_t count = 1;
    text = scan_field(text, &fields[0]);
    bool has_days = text && *text == '-';
    if (has_days) {
        days = fields[0];
        text = scan_field(text + 1, &fields[0]);
    }
    while (text && *text == ':' && count < ARRAY_COUNT(fields))
        text = scan_field(text + 1, &fields[count++]);
    if (!text || *text)
        return false;
    if (has_days || count == 3)
        *seconds = days * DAY + fields[0] * HOUR + fields[1] * MINUTE + fields[2];
    else
        *seconds = fields[0] * MINUTE + fields[1];
    return true;
}

struct number_text slurm_time_format(int64_t seconds)
{
    struct number_text result;
    int length = 0;
    if (seconds >= DAY)
        length = snprintf(result.text, sizeof result.text, "%" PRId64 "-", seconds / DAY);
    snprintf(result.text + length, sizeof result.text - (size_t)length, "%02d:%02d:%02d",
             (int)(seconds % DAY / HOUR), (int)(seconds % HOUR / MINUTE), (int)(seconds % MINUTE));
    return result;
}
