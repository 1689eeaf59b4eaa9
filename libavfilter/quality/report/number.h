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

/**
 * @file
 * Numbers as text, whatever the locale and much faster than printf().
 */

#ifndef AVFILTER_QUALITY_REPORT_NUMBER_H
#define AVFILTER_QUALITY_REPORT_NUMBER_H

#include <stdint.h>

/** Magnitudes from this one up cannot be written with nine decimals. */
#define QUALITY_NUMBER_LIMIT 1e9

/** Scores are logged, pooled and compared as integers with this many decimals. */
#define QUALITY_SCORE_DECIMALS 9
#define QUALITY_SCORE_ONE      INT64_C(1000000000)

typedef struct QualityNumber {
    char text[24];
} QualityNumber;

/** Writes units / 10^decimals. */
QualityNumber ff_quality_fixed(int64_t units, int decimals);

/** Writes a value below QUALITY_NUMBER_LIMIT in magnitude, with up to nine decimals. */
QualityNumber ff_quality_number(double value, int decimals);

/** Rounds a value of at most QUALITY_NUMBER_LIMIT in magnitude to units of 1 / QUALITY_SCORE_ONE. */
int64_t ff_quality_score_units(double value);

/**
 * Reads a number as it is written, or logs why not. FFmpeg's own parser would take 26dB for 19.95
 * and 5f for five femto.
 *
 * @param subject what the message is about
 * @param unit    may follow the number and changes nothing; NULL for none
 */
int ff_quality_parse_number(void *log_ctx, const char *subject, const char *text, const char *unit,
                            double *value);

#endif /* AVFILTER_QUALITY_REPORT_NUMBER_H */
