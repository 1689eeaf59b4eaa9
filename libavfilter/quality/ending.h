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
 * Which frames count, and how a run ends.
 *
 * A frame that has been scored and passed on may still fall outside the run: a trim filter may
 * reject it, or -shortest may cut it off seconds later. So its scores wait here, and are committed
 * to the report once the caller's limit covers them. AVFILTER_FLAG_REPORTS has the commands.
 */

#ifndef AVFILTER_QUALITY_ENDING_H
#define AVFILTER_QUALITY_ENDING_H

#include "libavutil/fifo.h"

#include "libavfilter/avfilter.h"

#include "report/report.h"

/** Positions and durations are in AV_TIME_BASE units. */
typedef struct QualityRun {
    AVFifo *waiting; ///< the frames that have been passed on and do not count yet
    int unconfirmed; ///< the next filters have yet to take the last of them

    int64_t start;    ///< the position of the first frame, or 0 if that is earlier
    int64_t position; ///< of the last frame passed on; INT64_MIN before the first
    int64_t period;   ///< that frame's duration

    int deferred;           ///< the caller will say when to report
    int tag_frames;         ///< with their positions
    int64_t position_limit; ///< frames up to here count
    int64_t duration_limit; ///< what the user asked for

    int inputs_ended;
    int stopped;  ///< no more frames will be scored
    int reported; ///< the log is closed and the verdict given
    int error;    ///< once returned by activate(), returned ever after
} QualityRun;

int ff_quality_run_init(QualityRun *run);

/** Takes the scores of a frame that is about to be passed on. */
int ff_quality_run_add(AVFilterContext *ctx, AVFrame *frame, const QualityEntry *entry);

/** To be called once the next filters have run. If the last frame closed the output, it is dropped. */
int ff_quality_run_confirm(AVFilterContext *ctx);

/** Frees all frames. No more are scored. */
void ff_quality_run_stop(AVFilterContext *ctx);

/** Ends the log, prints the summary and returns the verdict. Later calls return 0. */
int ff_quality_run_finish(AVFilterContext *ctx, int interrupted);

#endif /* AVFILTER_QUALITY_ENDING_H */
