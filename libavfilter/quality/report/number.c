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

#include "libavutil/common.h"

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
