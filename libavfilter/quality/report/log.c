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

#include "log.h"

av_cold int ff_quality_log_open(QualityLog *log)
{
    const int ret = ff_quality_log_file_begin(&log->file);

    if (ret < 0)
        return ret;
    if (log->writer->begin)
        log->writer->begin(log->file.stream);
    return ff_quality_log_file_flush(&log->file);
}

int ff_quality_log_frame(QualityLog *log, const QualityFields *position,
                         const QualityFixedScore *scores)
{
    log->writer->frame(log->file.stream, log, position, scores);
    log->rows++;
    /* Readers see each row at once, and a full disk is found while the run can still fail. */
    return ff_quality_log_file_flush(&log->file);
}

av_cold int ff_quality_log_close(QualityLog *log, const QualityTotals *totals)
{
    if (log->writer->end)
        log->writer->end(log->file.stream, log, totals);
    return ff_quality_log_file_end(&log->file);
}
