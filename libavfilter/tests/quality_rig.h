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
 * Drives a quality filter on any back end through libavfilter's public interface.
 */

#ifndef AVFILTER_TESTS_QUALITY_RIG_H
#define AVFILTER_TESTS_QUALITY_RIG_H

#include "libavutil/dict.h"
#include "libavutil/frame.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/avfilter.h"

/** Arrays of frames hold the distorted one, then the reference. */
#define RIG_INPUTS 2

typedef struct RigDevice {
    const char *filter;
    enum AVPixelFormat hw_format;
    AVBufferRef *ref; ///< NULL for the CPU
    int on_host;      ///< the filter is given software frames
} RigDevice;

typedef struct Rig {
    AVFilterGraph *graph;
    AVFilterContext *sources[RIG_INPUTS], *sink;
    int64_t sent;
} Rig;

/** Opens "cpu", "cuda" or "vulkan"; "cuda-host" and "vulkan-host" keep frames on the host. */
int rig_device_open(RigDevice *device, const char *backend);

void rig_device_close(RigDevice *device);

/** Whether the filter can be given frames of this software format. */
int rig_device_holds(const RigDevice *device, enum AVPixelFormat format);

/** Makes a pool of a GPU's frames, which the caller unreferences even after a failure. */
int rig_open_pool(const RigDevice *device, AVBufferRef **pool, enum AVPixelFormat format, int width,
                  int height);

/**
 * Copies a software frame to where the device's filter reads it. The pool's frames may be larger
 * than the source. If *pool is NULL, one of just that size is opened.
 */
int rig_upload(const RigDevice *device, AVBufferRef **pool, const AVFrame *source, AVFrame **copy);

/** Stores one row of Y, Cb or Cr. Bits that the format's shift pushes out of a word are lost. */
void rig_write_row(AVFrame *frame, int component, int y, const uint16_t *values, int width);

/** Builds a graph for frames like the given ones. rig_close() follows even a failure. */
int rig_open(Rig *rig, const RigDevice *device, const AVDictionary *options, int threads,
             AVFrame *const frames[RIG_INPUTS]);

/**
 * Sends the next pair, which stays the caller's, or with NULL the end of both inputs. A frame
 * whose duration is n goes with only every nth pair, as from an input of a lower rate.
 */
int rig_send(Rig *rig, AVFrame *const frames[RIG_INPUTS]);

/** Replaces the content of frame with the next output; as av_buffersink_get_frame(). */
int rig_receive(Rig *rig, AVFrame *frame);

/**
 * Runs to the end on count distorted frames, taking the pairs in turn, and moves each output's
 * metadata to scores. Any other number of outputs is AVERROR_BUG.
 */
int rig_score(Rig *rig, AVFrame *(*pairs)[RIG_INPUTS], int nb_pairs, int count,
              AVDictionary **scores);

void rig_close(Rig *rig);

/** Whether two frames' metadata have the same keys and values. */
int rig_same_scores(const AVDictionary *a, const AVDictionary *b);

#endif /* AVFILTER_TESTS_QUALITY_RIG_H */
