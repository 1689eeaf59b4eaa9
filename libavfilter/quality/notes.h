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
 * Lets several filters share the work on one video, for a program that decodes it in parts.
 *
 * The program attaches notes to its frames, and the filter that scores a part writes down there
 * all that it measures. The program then sends stand-ins, which have a frame's properties and
 * notes but no picture, through one more filter, in order. That one aligns, pools and logs as
 * always, so its result is that of a sequential run. Where it pairs frames otherwise than the part
 * did, it finds no note, and asks the program for the pictures.
 *
 * Frames are told apart by their timestamps, which must rise.
 */

#ifndef AVFILTER_QUALITY_NOTES_H
#define AVFILTER_QUALITY_NOTES_H

#include "libavutil/frame.h"

#include "picture.h"

enum QualityNoteKind {
    QUALITY_NOTE_THUMBNAIL,
    QUALITY_NOTE_CHECKSUM,   ///< of the exact sums from which the thumbnail is made
    QUALITY_NOTE_SCORES,     ///< of the features, on a distorted frame and against a reference
    QUALITY_NOTE_DIFFERENCE, ///< on a reference frame, from an earlier one
};

typedef struct QualityLoader {
    /** Decodes the software frame that a stand-in stands for, into an empty one. */
    int (*load)(void *opaque, enum QualityInput input, const AVFrame *stand_in, AVFrame *frame);
    void *opaque;
} QualityLoader;

/** Gives a frame empty notes, in opaque_ref, and returns a stand-in that shares them, or NULL. */
AVFrame *ff_quality_make_stand_in(AVFrame *frame);

int ff_quality_has_notes(const AVFrame *frame);

int ff_quality_is_stand_in(const AVFrame *frame);

/** Does nothing to a frame without notes. The other frame is NULL for a note about one alone. */
int ff_quality_note(const AVFrame *frame, enum QualityNoteKind kind, const AVFrame *other,
                    const void *value, size_t size);

/** The value, which lasts as long as the notes, or NULL. */
const void *ff_quality_find_note(const AVFrame *frame, enum QualityNoteKind kind,
                                 const AVFrame *other, size_t size);

/** The timestamp of the reference against which a frame was last scored, or AV_NOPTS_VALUE. */
int64_t ff_quality_noted_partner(const AVFrame *frame);

/** Whether a filter has got as far as a frame's thumbnail. */
int ff_quality_was_seen(const AVFrame *frame);

/** Whether two frames were seen, and had the same picture. */
int ff_quality_same_picture(const AVFrame *a, const AVFrame *b);

void ff_quality_move_notes(const AVFrame *to, const AVFrame *from);

#endif /* AVFILTER_QUALITY_NOTES_H */
