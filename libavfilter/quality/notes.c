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

#include <string.h>

#include "libavutil/avutil.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "colour.h"
#include "notes.h"

typedef struct Note {
    struct Note *next;
    enum QualityNoteKind kind;
    int64_t other;
    size_t size;
    double value[]; ///< of any type
} Note;

/** Its address tells notes from whatever else a program keeps in opaque_ref. */
static char signature;

static void free_notes(void *opaque, uint8_t *data)
{
    for (Note *note = *(Note **)data, *next; note; note = next) {
        next = note->next;
        av_free(note);
    }
    av_free(data);
}

static Note **list_of(const AVFrame *frame)
{
    return (Note **)frame->opaque_ref->data;
}

static int64_t name_of(const AVFrame *frame)
{
    return frame ? frame->pts : AV_NOPTS_VALUE;
}

static int attach_notes(AVFrame *frame)
{
    uint8_t *list = av_mallocz(sizeof(Note *));

    av_buffer_unref(&frame->opaque_ref);
    if (list &&
        (frame->opaque_ref = av_buffer_create(list, sizeof(Note *), free_notes, &signature, 0)))
        return 0;
    av_free(list);
    return AVERROR(ENOMEM);
}

AVFrame *ff_quality_make_stand_in(AVFrame *frame)
{
    const enum AVPixelFormat format = ff_quality_software_format(frame);
    AVFrame *stand_in               = av_frame_alloc();

    /* libavutil copies the picture of a frame that has no buffer at all. */
    if (!stand_in || attach_notes(frame) < 0 || av_frame_copy_props(stand_in, frame) < 0 ||
        !(stand_in->buf[0] = av_buffer_ref(frame->opaque_ref))) {
        av_frame_free(&stand_in);
        return NULL;
    }
    stand_in->width  = frame->width;
    stand_in->height = frame->height;
    stand_in->format = format;
    if (frame->hw_frames_ctx)
        stand_in->format =
            ff_quality_planar_format(format, av_pix_fmt_desc_get(format)->comp[0].depth);
    return stand_in;
}

int ff_quality_has_notes(const AVFrame *frame)
{
    return frame->opaque_ref && av_buffer_get_opaque(frame->opaque_ref) == &signature;
}

int ff_quality_is_stand_in(const AVFrame *frame)
{
    return ff_quality_has_notes(frame) && !frame->data[0];
}

int ff_quality_note(const AVFrame *frame, enum QualityNoteKind kind, const AVFrame *other,
                    const void *value, size_t size)
{
    Note *note;

    if (!ff_quality_has_notes(frame) || ff_quality_find_note(frame, kind, other, size))
        return 0;
    if (!(note = av_malloc(sizeof(*note) + size)))
        return AVERROR(ENOMEM);
    *note = (Note){ *list_of(frame), kind, name_of(other), size };
    memcpy(note->value, value, size);
    *list_of(frame) = note;
    return 0;
}

static const Note *find_kind(const Note *note, enum QualityNoteKind kind)
{
    while (note && note->kind != kind)
        note = note->next;
    return note;
}

const void *ff_quality_find_note(const AVFrame *frame, enum QualityNoteKind kind,
                                 const AVFrame *other, size_t size)
{
    if (!ff_quality_has_notes(frame))
        return NULL;
    for (const Note *note = *list_of(frame); (note = find_kind(note, kind)); note = note->next)
        if (note->other == name_of(other) && note->size == size)
            return note->value;
    return NULL;
}

int64_t ff_quality_noted_partner(const AVFrame *frame)
{
    const Note *note = find_kind(*list_of(frame), QUALITY_NOTE_SCORES);

    return note ? note->other : AV_NOPTS_VALUE;
}

int ff_quality_was_seen(const AVFrame *frame)
{
    return !!find_kind(*list_of(frame), QUALITY_NOTE_CHECKSUM);
}

int ff_quality_same_picture(const AVFrame *a, const AVFrame *b)
{
    const Note *first  = find_kind(*list_of(a), QUALITY_NOTE_CHECKSUM);
    const Note *second = find_kind(*list_of(b), QUALITY_NOTE_CHECKSUM);

    return first && second && !memcmp(first->value, second->value, first->size);
}

void ff_quality_move_notes(const AVFrame *to, const AVFrame *from)
{
    Note **end = list_of(to);

    while (*end)
        end = &(*end)->next;
    *end           = *list_of(from);
    *list_of(from) = NULL;
}
