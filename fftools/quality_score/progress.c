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

#include <inttypes.h>
#include <stdio.h>
#if HAVE_IO_H
#include <io.h>
#endif
#if HAVE_UNISTD_H
#include <unistd.h>
#endif

#include "libavutil/avutil.h"
#include "libavutil/thread.h"
#include "libavutil/time.h"

#include "progress.h"

#define INTERVAL (AV_TIME_BASE / 5)
#define WIDTH    70

static AVMutex lock = AV_MUTEX_INITIALIZER;
static struct {
    const char *backend; ///< NULL while there is no line
    int64_t total, done;
    int64_t started, shown;
} progress;

void score_progress_start(const char *backend, int64_t frames)
{
    progress.backend = isatty(fileno(stderr)) ? backend : NULL;
    progress.total   = frames;
    progress.done    = 0;
    progress.started = progress.shown = av_gettime_relative();
}

static void show(double seconds)
{
    const double speed = (double)progress.done / seconds;
    const int left     = (int)((double)(progress.total - progress.done) / speed + 1);
    char share[48]     = "", line[WIDTH + 1];

    if (progress.done < progress.total)
        snprintf(share, sizeof(share), ", %d %%, %d:%02d left",
                 (int)(100 * progress.done / progress.total), left / 60, left % 60);
    snprintf(line, sizeof(line), "%s: %" PRId64 " frames, %.0f a second%s", progress.backend,
             progress.done, speed, share);
    fprintf(stderr, "\r%-*s", WIDTH, line);
}

void score_progress_step(void)
{
    int64_t now;

    if (!progress.backend)
        return;
    ff_mutex_lock(&lock);
    progress.done++;
    if ((now = av_gettime_relative()) >= progress.shown + INTERVAL) {
        progress.shown = now;
        show((double)(now - progress.started) / AV_TIME_BASE);
    }
    ff_mutex_unlock(&lock);
}

void score_progress_end(void)
{
    if (progress.backend)
        fprintf(stderr, "\r%*s\r", WIDTH, "");
    progress.backend = NULL;
}
