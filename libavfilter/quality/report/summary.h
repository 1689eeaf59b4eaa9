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
 * What is said at the end of a run, and whether the run passes. Both need a closed report.
 */

#ifndef AVFILTER_QUALITY_REPORT_SUMMARY_H
#define AVFILTER_QUALITY_REPORT_SUMMARY_H

#include "libavfilter/quality/align/pairing.h"

#include "report.h"

/** Prints the means, after what a reader needs to know to trust them. */
void ff_quality_summary_print(const QualityReport *report, const QualityPairing *pairing,
                              int complete);

/** Logs each way in which a run misses what is demanded of it, and fails if any. */
int ff_quality_summary_judge(const QualityReport *report, enum QualityEnding ending);

#endif /* AVFILTER_QUALITY_REPORT_SUMMARY_H */
