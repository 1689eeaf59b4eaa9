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

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#if HAVE_IO_H
#include <io.h>
#endif
#if HAVE_UNISTD_H
#include <unistd.h>
#endif

#include "libavutil/avstring.h"
#include "libavutil/file.h"
#include "libavutil/file_open.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

/* On Windows, makes stat(), rename() and unlink() take UTF-8, and rename() replace a file. */
#include "libavformat/os_support.h"

#include "libavfilter/quality/report/log_file.h"

#include "logs.h"

static int fail(const ScoreLog *log, int error)
{
    av_log(NULL, AV_LOG_ERROR, "Cannot write the log '%s': %s\n", log->path, av_err2str(error));
    return error;
}

static int is_stream(const char *path)
{
    struct stat status;

    return av_match_name(path, "/dev/stdout,/dev/stderr") || !strcmp(path, "-") ||
           (!stat(path, &status) && (status.st_mode & S_IFMT) != S_IFREG &&
            (status.st_mode & S_IFMT) != S_IFDIR);
}

/** A link stays a link. */
static char *follow_links(const char *path)
{
#ifndef _WIN32
    char *real = realpath(path, NULL);
    char *copy = av_strdup(real ? real : path);

    free(real);
    return copy;
#else
    return av_strdup(path);
#endif
}

static int create_beside(ScoreLog *log, unsigned token)
{
    struct stat status;
    char *draft;
    int descriptor;

    if (!stat(log->path, &status) && (status.st_mode & S_IFMT) == S_IFDIR)
        return AVERROR(EISDIR);
    if (!(log->file = follow_links(log->path)) ||
        !(draft = av_asprintf("%s.%08x.part", log->file, token)))
        return AVERROR(ENOMEM);
    if ((descriptor = avpriv_open(draft, O_WRONLY | O_CREAT | O_EXCL, 0666)) >= 0) {
        log->draft = draft;
        return descriptor;
    }
    descriptor = AVERROR(errno);
    av_free(draft);
    return descriptor;
}

int score_log_prepare(ScoreLog *log, unsigned token)
{
    int ret = ff_quality_log_file_check(NULL, log->path);

    if (ret < 0)
        return ret;
    ret = is_stream(log->path) ? avpriv_tempfile("quality-score", &log->draft, 0, NULL)
                               : create_beside(log, token);
    if (ret == AVERROR(EEXIST)) {
        av_log(NULL, AV_LOG_ERROR,
               "Two encodes would write the log '%s'. Give each its own --log.\n", log->path);
        return ret;
    }
    return ret < 0 ? fail(log, ret) : close(ret);
}

static int copy_to_stream(const ScoreLog *log)
{
    QualityLogFile stream = { 0 };
    uint8_t *text;
    size_t size;
    int ret = av_file_map(log->draft, &text, &size, 0, NULL);

    if (ret < 0)
        return ret;
    if ((ret = ff_quality_log_file_claim(&stream, NULL, log->path)) >= 0 &&
        (ret = ff_quality_log_file_begin(&stream)) >= 0) {
        fwrite(text, 1, size, stream.stream);
        ret = ff_quality_log_file_end(&stream);
    }
    ff_quality_log_file_release(&stream);
    av_file_unmap(text, size);
    return ret;
}

int score_log_publish(const ScoreLog *log)
{
    if (!log->file)
        return copy_to_stream(log);
    return rename(log->draft, log->file) ? fail(log, AVERROR(errno)) : 0;
}

void score_log_discard(const ScoreLog *log)
{
    if (log->draft)
        unlink(log->draft);
}

void score_log_uninit(ScoreLog *log)
{
    av_freep(&log->path);
    av_freep(&log->draft);
    av_freep(&log->file);
}
