// Dates in the Gregorian calendar, from the year 1 to 9999.
#include "config/compiler/scalar.h"

#include <inttypes.h>
#include <stdio.h>

static int64_t days_before_year(int64_t year)
{
    int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400 - 719162;
}

static int days_in_month(int64_t year, int month)
{
    if (month == 2)
        return (int)(days_before_year(year + 1) - days_before_year(year)) - 337;
    return month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
}

static bool date_ms(int year, int month, int day, int64_t *ms)
{
    if (year < 1 || month < 1 || month > 12 || day < 1 || day > days_in_month(year, month))
        return false;
    int64_t days = days_before_year(year) + day - 1;
    while (--month)
        days += days_in_month(year, month);
    *ms = days * GWI_DAY_MS;
    return true;
}

// Returns the count of digits, which is 0 if there are more than `most`.
static int scan_digits(gw_text *text, int most, int *value)
{
    int count = 0;
    for (*value = 0; (size_t)count < text->size && gwi_is_digit(text->data[count]); count++) {
        if (count == most)
            return 0;
        *value = *value * 10 + (text->data[count] - '0');
    }
    *text = gwi_text_after(*text, (size_t)count);
    return count;
}

typedef struct date_part {
    int value, digits; // no digits: a month's name
} date_part;

static bool scan_part(gw_text *text, date_part *part)
{
    static const char *const months[] = {"january", "february", "march",     "april",   "may",      "june",
                                         "july",    "august",   "september", "october", "november", "december"};
    part->digits = scan_digits(text, 4, &part->value);
    if (part->digits)
        return true;
    gw_text rest = *text, word = gwi_text_take_until(&rest, " ,.-/0123456789");
    for (part->value = 1; word.size >= 3 && word.size <= 9 && part->value <= 12; part->value++) {
        if (gwi_lower(*word.data) != *months[part->value - 1])
            continue;
        char name[10] = "";
        memcpy(name, word.data, word.size);
        if (gwi_starts_with(gwi_text(months[part->value - 1]), name)) {
            *text = rest;
            return true;
        }
    }
    return false;
}

// Returns the mark between two parts: one of "-/. ", or 'y' for the Chinese, Japanese or Korean name of the unit.
static char scan_mark(gw_text *text, const char *han, const char *hangul)
{
    char mark = '\0';
    if (gwi_skip(text, han) || gwi_skip(text, hangul))
        mark = 'y';
    else if (text->size && gwi_is_one_of(*text->data, "-/. ,")) {
        mark = (char)(*text->data == ',' ? ' ' : *text->data);
        *text = gwi_text_after(*text, 1);
    }
    gwi_skip(text, " ");
    return mark;
}

// A month's name, a zero in front, or the last day of all shows a date in any year.
static bool is_plausible(date_part year, date_part first, date_part second)
{
    bool is_spelt = !first.digits || !second.digits || (first.digits == 2 && first.value < 10) ||
                    (second.digits == 2 && second.value < 10);
    return is_spelt || (year.value >= 1900 && year.value < 2200) ||
           (year.value == 9999 && first.value + second.value == 12 + 31);
}

static bool scan_date(gw_text *text, gwi_moment *moment)
{
    date_part a, b, c;
    char marks[2];
    if (!scan_part(text, &a) || (marks[0] = scan_mark(text, "\xe5\xb9\xb4", "\xeb\x85\x84")) == '\0' ||
        !scan_part(text, &b) || (marks[1] = scan_mark(text, "\xe6\x9c\x88", "\xec\x9b\x94")) == '\0' ||
        !scan_part(text, &c) || !c.digits || b.digits > 2)
        return false;
    if (marks[1] == 'y' && !gwi_skip(text, "\xe6\x97\xa5"))
        gwi_skip(text, "\xec\x9d\xbc");
    if (a.digits && b.digits && (marks[0] != marks[1] || marks[0] == ' '))
        return false;
    moment->is_implausible = marks[0] != 'y' && !(a.digits == 4 ? is_plausible(a, b, c) : is_plausible(c, a, b));
    if (a.digits == 4) {
        moment->is_unusual = marks[0] == '.';
        return c.digits <= 2 && date_ms(a.value, b.value, c.value, &moment->ms);
    }
    if (c.digits != 4 || a.digits > 2 || (!a.digits && !b.digits))
        return false;
    bool day_first = a.digits && date_ms(c.value, b.value, a.value, &moment->ms);
    bool month_first = b.digits && date_ms(c.value, a.value, b.value, &moment->month_first_ms);
    if (!day_first)
        moment->ms = moment->month_first_ms;
    if (a.digits && b.digits)
        moment->orders = (day_first ? GWI_DAY_FIRST : 0U) | (month_first ? GWI_MONTH_FIRST : 0U);
    return day_first || month_first;
}

// Fails on digits finer than a millisecond, unless they are zeros.
static bool scan_fraction(gw_text *text, int *ms)
{
    int digits = scan_digits(text, 9, ms);
    if (!digits)
        return false;
    for (int i = digits; i < 9; i++)
        *ms *= 10;
    bool exact = *ms % 1000000 == 0;
    *ms /= 1000000;
    return exact;
}

static bool scan_time(gw_text *text, bool of_day, int64_t *ms)
{
    int hours, minutes, seconds = 0, fraction = 0;
    if (!scan_digits(text, of_day ? 2 : 6, &hours) || !gwi_skip(text, ":") || scan_digits(text, 2, &minutes) != 2)
        return false;
    if (gwi_skip(text, ":") &&
        (scan_digits(text, 2, &seconds) != 2 || (gwi_skip(text, ".") && !scan_fraction(text, &fraction))))
        return false;
    *text = gwi_trim(*text);
    bool afternoon = gwi_skip(text, "pm");
    if (afternoon || gwi_skip(text, "am")) {
        if (hours < 1 || hours > 12)
            return false;
        hours = hours % 12 + afternoon * 12;
    }
    *ms = (((int64_t)hours * 60 + minutes) * 60 + seconds) * 1000 + fraction;
    return minutes < 60 && seconds < 60 && (!of_day || *ms <= GWI_DAY_MS);
}

static bool scan_zone(gw_text text, int64_t *ms)
{
    if (gwi_word_number(text, "z|utc|gmt") >= 0)
        return true;
    int sign = gwi_skip(&text, "-") ? -1 : gwi_skip(&text, "+"), hours, minutes = 0;
    int digits = scan_digits(&text, 4, &hours);
    if (digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (digits != 2 || (gwi_skip(&text, ":") && scan_digits(&text, 2, &minutes) != 2)) {
        return false;
    }
    *ms -= sign * (hours * 60 + minutes) * INT64_C(60000);
    return sign && hours < 24 && minutes < 60 && text.size == 0;
}

bool gwi_scan_moment(gw_text text, gwi_moment *moment)
{
    *moment = (gwi_moment){.has_date = true};
    gw_text rest = text;
    if (!scan_date(&rest, moment)) {
        *moment = (gwi_moment){.has_time = true};
        return scan_time(&text, false, &moment->ms) && text.size == 0;
    }
    if (rest.size == 0)
        return true;
    if (!gwi_skip(&rest, "T"))
        gwi_skip(&rest, ",");
    rest = gwi_trim(rest);
    int64_t time;
    if (!scan_time(&rest, true, &time) || (rest.size && !scan_zone(rest, &time)))
        return false;
    moment->has_time = true;
    moment->is_unusual |= rest.size > 0;
    moment->ms += time;
    moment->month_first_ms += time;
    return true;
}

const char *gwi_moment_value(const gwi_moment *moment, gw_type type, gw_value *value)
{
    if (type == GW_TYPE_TIME && (!moment || moment->has_date))
        return "is not a time such as 18:30 or 18:30:05";
    if (!moment || (type != GW_TYPE_TIME && !moment->has_date))
        return type == GW_TYPE_DATE
                   ? "is not a date such as 2025-03-31, with all four digits of the year"
                   : "is not a date and time such as 2025-03-31 18:30, with all four digits of the year";
    if (gwi_is_ambiguous(moment))
        return "is ambiguous: the day or the month may be first; write the year first, or give --dates dmy or mdy";
    if (type == GW_TYPE_DATE && moment->ms % GWI_DAY_MS)
        return "has a time of day, which a date would lose; a datetime keeps it";
    *value = (gw_value){type, .integer = type == GW_TYPE_DATE ? moment->ms / GWI_DAY_MS : moment->ms};
    return NULL;
}

static int format_date(int64_t days, char *buffer)
{
    days = GWI_MAX(days_before_year(1), GWI_MIN(days, days_before_year(10000)));
    int64_t year = (days - days_before_year(1)) / 366 + 1;
    while (days_before_year(year + 1) <= days)
        year++;
    int month = 1, day = (int)(days - days_before_year(year));
    for (; day >= days_in_month(year, month); month++)
        day -= days_in_month(year, month);
    return snprintf(buffer, GW_VALUE_TEXT_BYTES, "%04d-%02d-%02d", (int)year, month, day + 1);
}

void gwi_format_moment(gw_type type, int64_t count, char buffer[GW_VALUE_TEXT_BYTES])
{
    if (type == GW_TYPE_DATE) {
        format_date(count, buffer);
        return;
    }
    size_t size = 0;
    if (type == GW_TYPE_DATETIME) {
        size = (size_t)format_date(count / GWI_DAY_MS - (count % GWI_DAY_MS < 0), buffer);
        buffer[size++] = 'T';
        count = (count % GWI_DAY_MS + GWI_DAY_MS) % GWI_DAY_MS;
    }
    uint64_t ms = (uint64_t)count;
    size += (size_t)snprintf(buffer + size, GW_VALUE_TEXT_BYTES - size, "%02" PRIu64 ":%02u:%02u", ms / 3600000,
                             (unsigned)(ms / 60000 % 60), (unsigned)(ms / 1000 % 60));
    if (ms % 1000)
        snprintf(buffer + size, GW_VALUE_TEXT_BYTES - size, ".%03u", (unsigned)(ms % 1000));
}
