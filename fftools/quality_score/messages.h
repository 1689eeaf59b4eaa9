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
 * Collects what the libraries log, so that each message is reported with the file that it is about.
 */

#ifndef FFTOOLS_QUALITY_SCORE_MESSAGES_H
#define FFTOOLS_QUALITY_SCORE_MESSAGES_H

#include "libavutil/attributes.h"

/** The first few different texts. Starts zeroed, and may be copied. */
typedef struct ScoreList {
    int count;
    char texts[6][1024];
} ScoreList;

typedef struct ScoreMessages {
    ScoreList errors, warnings;
} ScoreMessages;

av_printf_format(2, 3) void score_list_add(ScoreList *list, const char *format, ...);

void score_list_append(ScoreList *list, const ScoreList *more);

void score_list_clear(ScoreList *list);

/** Takes over av_log(). A decoder with AV_CODEC_FLAG_COPY_OPAQUE has its messages in opaque. */
void score_messages_init(void);

/** Says where this thread's other messages go, NULL for standard error. Returns the old place. */
ScoreMessages *score_messages_route(ScoreMessages *messages);

/** Routes them nowhere. */
ScoreMessages *score_messages_mute(void);

/** Prints a line on standard error. */
av_printf_format(1, 2) void score_say(const char *format, ...);

#endif /* FFTOOLS_QUALITY_SCORE_MESSAGES_H */
