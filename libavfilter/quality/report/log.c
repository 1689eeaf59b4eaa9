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

#include <errno.h>
#include <string.h>

#include "libavutil/error.h"
#include "libavutil/file_open.h"
#include "libavutil/log.h"

#include "log.h"

static int close_file(QualityLog *log)
{
    FILE *file = log->file;

    log->file = NULL;
    return file && file != stdout ? fclose(file) : 0;
}

static int fail(QualityLog *log)
{
    const int reason = errno ? AVERROR(errno) : AVERROR(EIO);

    av_log(log->log_ctx, AV_LOG_ERROR, "Cannot write the log '%s': %s\n", log->path,
           av_err2str(reason));
    close_file(log);
    /* A full pipe that does not block must not pass for a request for more input. */
    return reason == AVERROR(EAGAIN) ? AVERROR(EIO) : reason;
}

/* Readers see each row at once, and a full disk is found while the run can still fail. */
static int flush(QualityLog *log)
{
    return fflush(log->file) || ferror(log->file) ? fail(log) : 0;
}

int ff_quality_log_open(QualityLog *log, void *log_ctx, const char *path,
                        enum QualityLogFormat format)
{
    *log = (QualityLog){
        .log_ctx = log_ctx,
        .path    = path,
        .writer  = &ff_quality_log_writers[format],
        .file    = strcmp(path, "-") ? avpriv_fopen_utf8(path, "w") : stdout,
    };
    if (!log->file)
        return fail(log);
    if (log->writer->begin)
        log->writer->begin(log->file);
    return flush(log);
}

int ff_quality_log_frame(QualityLog *log, const QualityFields *position,
                         const QualityFields *scores)
{
    log->writer->frame(log->file, log->rows++, position, scores);
    return flush(log);
}

int ff_quality_log_close(QualityLog *log, const QualityTotals *totals)
{
    int ret;

    if (log->writer->end)
        log->writer->end(log->file, totals);
    if ((ret = flush(log)) < 0)
        return ret;
    return close_file(log) ? fail(log) : 0;
}
