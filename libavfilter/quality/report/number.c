/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/log.h"

#include "number.h"

QualityNumber ff_quality_fixed(int64_t units, int decimals)
{
    QualityNumber number;
    char *const end = number.text + sizeof(number.text);
    char *text      = end;
    uint64_t rest   = FFABS64U(units);

    *--text = 0;
    for (int digit = 0; rest || digit <= decimals; digit++) {
        if (digit && digit == decimals)
            *--text = '.';
        *--text  = (char)('0' + rest % 10);
        rest    /= 10;
    }
    if (units < 0)
        *--text = '-';
    memmove(number.text, text, end - text);
    return number;
}

QualityNumber ff_quality_number(double value, int decimals)
{
    static const double scales[] = { 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };

    return ff_quality_fixed(llrint(value * scales[decimals]), decimals);
}

int64_t ff_quality_score_units(double value)
{
    return llrint(value * QUALITY_SCORE_ONE);
}

static const char *skip_spaces(const char *text)
{
    while (av_isspace(*text))
        text++;
    return text;
}

av_cold int ff_quality_parse_number(void *log_ctx, const char *subject, const char *text,
                                    const char *unit, double *value)
{
    const char *rest;
    int length = 0;

    /* Unlike strtod(), this ignores the locale. */
    if (av_sscanf(text, "%lf%n", value, &length) != 1 || !isfinite(*value)) {
        av_log(log_ctx, AV_LOG_ERROR, "%s: '%s' is not a number.\n", subject, skip_spaces(text));
        return AVERROR(EINVAL);
    }
    rest = skip_spaces(text + length);
    if (unit && av_stristart(rest, unit, &rest))
        rest = skip_spaces(rest);
    if (!*rest)
        return 0;

    if (rest[0] == ',' && av_isdigit(rest[1]))
        av_log(log_ctx, AV_LOG_ERROR, "%s: write the number with a decimal point, not a comma.\n",
               subject);
    else
        av_log(log_ctx, AV_LOG_ERROR, "%s: give a plain number%s%s, without '%s'.\n", subject,
               unit ? " of " : "", unit ? unit : "", rest);
    return AVERROR(EINVAL);
}
