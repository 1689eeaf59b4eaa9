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
 * What the quality filters of one graph, such as those of a ladder, owe each other.
 */

#ifndef AVFILTER_QUALITY_SIBLINGS_H
#define AVFILTER_QUALITY_SIBLINGS_H

#include "libavfilter/avfilter.h"

/** Refuses a log that another filter writes too. */
int ff_quality_siblings_check_logs(AVFilterContext *ctx);

/**
 * Whether every filter has finished, and some with a failing verdict. An error stops the whole
 * graph, so an earlier one would cut the other filters' logs short.
 */
int ff_quality_siblings_must_fail(AVFilterContext *ctx);

/** Clears all verdicts and returns one that failed, which the caller must pass on. */
int ff_quality_siblings_take_verdict(AVFilterContext *ctx);

/**
 * The input for which another filter waits while its reference frames pile up, or NULL.
 * A filter that only counts the rest of a shared reference must not outrun such a filter.
 */
AVFilterLink *ff_quality_siblings_lagging_input(AVFilterContext *ctx);

#endif /* AVFILTER_QUALITY_SIBLINGS_H */
