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
 * Notices that one input has been deinterlaced and the other has not.
 *
 * Flags cannot tell, since encoders keep fields in frames that they flag as progressive. So the
 * flags only say when to look. Where an interlaced picture is combed by motion, a deinterlacer
 * keeps one field and replaces the other, and so does the removal of telecine. Compression and
 * scaling harm both fields alike.
 */

#ifndef AVFILTER_QUALITY_ALIGN_FIELDS_H
#define AVFILTER_QUALITY_ALIGN_FIELDS_H

#include <stdint.h>

#include "libavutil/frame.h"

#include "libavfilter/avfilter.h"
#include "libavfilter/quality/picture.h"

/** Starts zeroed, and holds nothing to free. */
typedef struct QualityFieldCheck {
    int64_t pairs;                    ///< that may have been combed
    int64_t next_look, follow_up_end; ///< counted in those pairs
    int evidence;                     ///< that one input has a field that the other has lost

    /* After a failure, the filters that its message advises, and for which input. */
    const char *remedy;
    enum QualityInput combed;
} QualityFieldCheck;

/**
 * Takes the pairs in order, and fails with a remedy once several have lost a field. It looks at
 * a few of them, on the host, so the verdict is the same for every back end.
 */
int ff_quality_fields_check(AVFilterContext *ctx, QualityFieldCheck *check,
                            const AVFrame *distorted, const AVFrame *reference);

#endif /* AVFILTER_QUALITY_ALIGN_FIELDS_H */
