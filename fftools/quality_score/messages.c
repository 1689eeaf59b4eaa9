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

#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/log.h"
#include "libavutil/thread.h"

#include "libavcodec/avcodec.h"

#include "messages.h"

static AVMutex lock = AV_MUTEX_INITIALIZER;
static _Thread_local ScoreMessages *current;

static void add(ScoreList *list, const char *format, va_list arguments)
{
    char text[sizeof(list->texts[0])];
    int known = 0;

    vsnprintf(text, sizeof(text), format, arguments);
    for (size_t end = strlen(text); end && av_isspace(text[end - 1]);)
        text[--end] = 0;

    ff_mutex_lock(&lock);
    for (int i = 0; i < list->count; i++)
        known |= !strcmp(list->texts[i], text);
    if (!known && list->count < FF_ARRAY_ELEMS(list->texts))
        memcpy(list->texts[list->count++], text, sizeof(text));
    ff_mutex_unlock(&lock);
}

void score_list_add(ScoreList *list, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add(list, format, arguments);
    va_end(arguments);
}

void score_list_append(ScoreList *list, const ScoreList *more)
{
    for (int i = 0; i < more->count; i++)
        score_list_add(list, "%s", more->texts[i]);
}

void score_list_clear(ScoreList *list)
{
    ff_mutex_lock(&lock);
    list->count = 0;
    ff_mutex_unlock(&lock);
}

static void collect(void *context, int level, const char *format, va_list arguments)
{
    const AVCodecContext *codec = context;
    ScoreMessages *messages     = current;

    /* H.264 says the latter of every intact stream that starts with an open GOP. */
    if ((level &= 0xff) > AV_LOG_WARNING || av_strstart(format, "mmco: unref short failure", NULL))
        return;
    if (context && *(const AVClass **)context == avcodec_get_class() &&
        codec->flags & AV_CODEC_FLAG_COPY_OPAQUE)
        messages = codec->opaque;
    if (messages)
        add(level <= AV_LOG_ERROR ? &messages->errors : &messages->warnings, format, arguments);
    else
        vfprintf(stderr, format, arguments);
}

void score_messages_init(void)
{
    av_log_set_callback(collect);
}

ScoreMessages *score_messages_route(ScoreMessages *messages)
{
    FFSWAP(ScoreMessages *, current, messages);
    return messages;
}

ScoreMessages *score_messages_mute(void)
{
    static ScoreMessages unread;

    return score_messages_route(&unread);
}

void score_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
