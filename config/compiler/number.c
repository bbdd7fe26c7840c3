#include "config/compiler/scalar.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct scanner {
    gw_text rest;
    gwi_number *number;
    int zeros; // seen since the last other digit, and not stored yet
} scanner;

static char next(const scanner *scan)
{
    return (char)(scan->rest.size ? *scan->rest.data : '\0');
}

static bool skip(scanner *scan, char c)
{
    if (next(scan) != c)
        return false;
    scan->rest = gwi_text_after(scan->rest, 1);
    return true;
}

static int scan_digits(scanner *scan)
{
    gwi_number *number = scan->number;
    const char *at = scan->rest.data, *end = at + scan->rest.size;
    int stored = number->count, zeros = scan->zeros; // as locals, which a store of a digit cannot change
    for (; at < end && gwi_is_digit(*at); at++) {
        // Digits past the buffer are far below a double's precision, and count as zeros.
        if (*at == '0' || stored + zeros >= (int)sizeof number->digits) {
            zeros += stored > 0;
            continue;
        }
        for (; zeros; zeros--)
            number->digits[stored++] = '0';
        number->digits[stored++] = *at;
    }
    size_t count = (size_t)(at - scan->rest.data);
    number->count = stored;
    scan->zeros = zeros;
    scan->rest = gwi_text_after(scan->rest, count);
    return (int)count;
}

static char skip_group_mark(scanner *scan, char mark)
{
    char c = next(scan);
    if ((c == ' ' || c == (mark == '.' ? ',' : '.')) && scan->rest.size > 1 && gwi_is_digit(scan->rest.data[1]))
        return (char)(skip(scan, c) ? c : '\0');
    if (c != '\'' && (signed char)c >= 0)
        return '\0';
    static const char *const marks[] = {"'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x99"};
    for (size_t i = 0; i < GWI_COUNT(marks); i++)
        if (gwi_skip(&scan->rest, marks[i]))
            return '~';
    return '\0';
}

// Returns how many digits it has before any thousands mark, or -1.
static int scan_whole_part(scanner *scan, char mark)
{
    bool starts_with_zero = next(scan) == '0';
    int count = scan_digits(scan);
    scan->number->is_unusual |= starts_with_zero && count > 1;
    for (char group; (group = skip_group_mark(scan, mark)) != '\0'; scan->number->group = group)
        if (count < 1 || count > 3 || starts_with_zero || (scan->number->group && scan->number->group != group) ||
            scan_digits(scan) != 3)
            return -1;
    return count;
}

static bool scan_exponent(scanner *scan)
{
    if (!skip(scan, 'e') && !skip(scan, 'E'))
        return true;
    int sign = skip(scan, '-') ? -1 : 1, exponent = 0, count = 0;
    if (sign > 0)
        skip(scan, '+');
    for (; gwi_is_digit(next(scan)) && count < 4; count++, scan->rest = gwi_text_after(scan->rest, 1))
        exponent = exponent * 10 + (next(scan) - '0');
    scan->number->exponent += sign * exponent;
    scan->number->has_exponent = true;
    return count > 0;
}

static bool scan_hexadecimal(scanner *scan)
{
    uint64_t magnitude = 0;
    for (size_t i = 2; i < scan->rest.size; i++) {
        char c = gwi_lower(scan->rest.data[i]);
        if (!gwi_is_one_of(c, "0123456789abcdef") || magnitude >> 60)
            return false;
        magnitude = magnitude << 4 | (unsigned)(gwi_is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    char decimal[24];
    snprintf(decimal, sizeof decimal, "%" PRIu64, magnitude);
    scanner digits = {gwi_text(decimal), scan->number, 0};
    scan_digits(&digits);
    scan->number->exponent = digits.zeros;
    scan->number->is_unusual = true;
    return true;
}

bool gwi_scan_number(gw_text text, char mark, gwi_number *number)
{
    *number = (gwi_number){.negative = false};
    scanner scan = {text, number, 0};
    number->negative = skip(&scan, '-') || (next(&scan) == '\xe2' && gwi_skip(&scan.rest, "\xe2\x88\x92"));
    number->is_unusual = !number->negative && skip(&scan, '+');
    if (scan.rest.size > 2 && next(&scan) == '0' && gwi_lower(scan.rest.data[1]) == 'x')
        return scan_hexadecimal(&scan);
    int whole = scan_whole_part(&scan, mark), fraction = 0;
    if (whole >= 0 && skip(&scan, mark)) {
        number->mark = mark;
        fraction = scan_digits(&scan);
        number->is_unusual |= fraction == 0;
    }
    number->exponent = scan.zeros - fraction;
    if (whole < 0 || whole + fraction == 0 || !scan_exponent(&scan))
        return false;
    if (scan.rest.size && gwi_text_is(gwi_trim(scan.rest), "%")) {
        number->exponent -= 2;
        number->is_unusual = true;
        return true;
    }
    return scan.rest.size == 0;
}

static uint64_t digits_of(const gwi_number *number, int count)
{
    uint64_t value = 0;
    for (int i = 0; i < count; i++)
        value = value * 10 + (unsigned)(i < number->count ? number->digits[i] - '0' : 0);
    return value;
}

bool gwi_number_magnitude(const gwi_number *number, uint64_t *magnitude)
{
    int count = number->count ? number->count + number->exponent : 0;
    if (count < number->count || count > 20)
        return false;
    *magnitude = digits_of(number, count);
    // Only a twentieth digit can overflow, and then dividing does not give back the nineteen before it.
    return count < 20 || *magnitude / 10 == digits_of(number, 19);
}

double gwi_number_real(const gwi_number *number)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    double real;
    if (number->count <= DBL_DIG && abs(number->exponent) < (int)GWI_COUNT(powers)) {
        // Both operands are exact, so the one operation rounds correctly.
        real = (double)digits_of(number, number->count);
        real = number->exponent < 0 ? real / powers[-number->exponent] : real * powers[number->exponent];
    } else {
        char text[sizeof number->digits + 16]; // without a decimal mark, which strtod would take from the locale
        snprintf(text, sizeof text, "0%.*se%d", number->count, number->digits, number->exponent);
        real = strtod(text, NULL);
    }
    return number->negative && real != 0 ? -real : real;
}

// The number that `real` is, to so many digits.
static gwi_number round_to_digits(double real, int count)
{
    char text[64];
    snprintf(text, sizeof text, "%.*e", count - 1, real);
    gwi_number number = {.negative = real < 0};
    const char *c = text;
    for (; *c && *c != 'e'; c++)
        if (gwi_is_digit(*c) && number.count < count)
            number.digits[number.count++] = *c;
    while (number.count && number.digits[number.count - 1] == '0')
        number.digits[--number.count] = '\0';
    number.exponent = *c ? (int)strtol(c + 1, NULL, 10) + 1 - number.count : 0;
    return number;
}

bool gwi_number_fits_double(const gwi_number *number)
{
    if (number->count > DBL_DECIMAL_DIG ||
        (number->count && abs(number->count + number->exponent) > DBL_MAX_10_EXP - 1))
        return false;
    if (number->count <= DBL_DIG)
        return true;
    gwi_number kept = round_to_digits(gwi_number_real(number), number->count);
    return kept.count == number->count && memcmp(kept.digits, number->digits, (size_t)kept.count) == 0;
}

const char *gwi_number_value(const gwi_number *number, gw_type type, gw_value *value)
{
    static const char *const too_large[] = {
        [GW_TYPE_INT8] = "does not fit an int8, which is from -128 to 127",
        [GW_TYPE_UINT8] = "does not fit a byte, which is from 0 to 255",
        [GW_TYPE_INT16] = "does not fit a short, which is from -32768 to 32767",
        [GW_TYPE_UINT16] = "does not fit a ushort, which is from 0 to 65535",
        [GW_TYPE_INT32] = "does not fit an int, which is from -2147483648 to 2147483647; a long holds more",
        [GW_TYPE_UINT32] = "does not fit a uint, which is from 0 to 4294967295",
        [GW_TYPE_INT64] = "does not fit a long, which has 64 bits and a sign",
        [GW_TYPE_UINT64] = "does not fit a ulong, which has 64 bits and no sign",
    };
    *value = (gw_value){.type = type};
    if (gwi_is_real(type)) {
        double real = gwi_number_real(number), most = type == GW_TYPE_FLOAT ? 3.4028235e38 : DBL_MAX;
        if (real > most || real < -most)
            return type == GW_TYPE_FLOAT ? "is too large for a float" : "is too large for a double";
        value->real = type == GW_TYPE_FLOAT ? (double)(float)real : real;
        return number->count && value->real == 0 ? "is so small that it would become 0" : NULL;
    }
    uint64_t magnitude;
    if (number->count && number->exponent < 0)
        return "is not a whole number";
    if (!gwi_number_magnitude(number, &magnitude) || !gwi_type_holds(type, number->negative, magnitude))
        return too_large[type];
    if (gwi_looks_rounded(number, magnitude))
        return GWI_LOST_DIGITS;
    value->integer = (int64_t)(number->negative ? 0 - magnitude : magnitude);
    return NULL;
}

gwi_number gwi_number_as_shown(const gwi_number *number)
{
    return round_to_digits(gwi_number_real(number), DBL_DIG);
}

// Most numbers that people type are whole millionths, whose digits need no printf.
static bool count_millionths(double real, gwi_number *number)
{
    double size = real < 0 ? -real : real;
    int64_t millionths = size < 1e9 ? (int64_t)(size * 2e6 + 1) / 2 : 0;
    if (millionths == 0 || (double)millionths / 1e6 != size)
        return false;
    *number = (gwi_number){.exponent = -6, .negative = real < 0};
    for (; millionths % 10 == 0; millionths /= 10)
        number->exponent++;
    for (int64_t rest = millionths; rest; rest /= 10)
        number->count++;
    for (int i = number->count; i--; millionths /= 10)
        number->digits[i] = (char)('0' + millionths % 10);
    return true;
}

static gwi_number fewest_digits(double real, bool is_float)
{
    gwi_number number;
    if (!is_float && count_millionths(real, &number))
        return number;
    for (int count = is_float ? FLT_DIG : DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        number = round_to_digits(real, count);
        double back = gwi_number_real(&number);
        if (is_float ? (float)back == (float)real : back == real)
            break;
    }
    return number;
}

// The fewest digits that read back the same.
void gwi_format_real(double real, bool is_float, char buffer[GW_VALUE_TEXT_BYTES])
{
    gwi_number number = fewest_digits(real, is_float);
    const char *sign = number.negative ? "-" : "", *digits = number.digits, *zeros = "0000000000000000";
    int count = number.count, point = count ? count + number.exponent : 1;
    if (point > 16 || point < -4)
        snprintf(buffer, GW_VALUE_TEXT_BYTES, "%s%c%s%.*se%d", sign, *digits, count > 1 ? "." : "", count - 1,
                 digits + 1, point - 1);
    else if (point <= 0)
        snprintf(buffer, GW_VALUE_TEXT_BYTES, "%s0.%.*s%.17s", sign, -point, zeros, digits);
    else if (point >= count)
        snprintf(buffer, GW_VALUE_TEXT_BYTES, "%s%.17s%.*s.0", sign, digits, point - count, zeros);
    else
        snprintf(buffer, GW_VALUE_TEXT_BYTES, "%s%.*s.%.17s", sign, point, digits, digits + point);
}
