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
 * What a quality filter needs besides its back end.
 */

#ifndef AVFILTER_QUALITY_QUALITY_H
#define AVFILTER_QUALITY_QUALITY_H

#include "libavutil/opt.h"

#include "libavfilter/avfilter.h"
#include "libavfilter/filters.h"

#include "backend.h"
#include "align/inputs.h"
#include "ending.h"
#include "fallback.h"
#include "model/set.h"
#include "notes.h"
#include "options.h"
#include "pipeline.h"
#include "report/report.h"

typedef struct QualityContext {
    const AVClass *class;
    const QualityBackend *backend;
    QualityOptions options;
    QualityFeatureSet features; ///< what the options expand to
    QualityModelSet models;
    /** If set, replaces the back end once the inputs are configured. */
    int (*choose_backend)(AVFilterContext *ctx);
    void (*after_summary)(AVFilterContext *ctx); ///< may be NULL
    QualityLoader loader;                        ///< set by a program that sends stand-ins

    QualityFallback fallback;
    QualityUploader uploader;
    QualityInputs inputs;
    QualityPipeline pipeline;
    QualityReport report;
    QualityRun run;
} QualityContext;

extern const AVOption ff_quality_options[], ff_quality_libvmaf_options[];
extern const AVFilterPad ff_quality_inputs[QUALITY_NB_INPUTS];
extern const AVFilterPad ff_quality_outputs[1];

int ff_quality_init(AVFilterContext *ctx, const QualityBackend *backend);
int ff_quality_query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                             AVFilterFormatsConfig **cfg_out);
/** That of the reference's hardware frames, else of the distorted input's, else NULL. */
AVBufferRef *ff_quality_input_device(const AVFilterContext *ctx);
int ff_quality_activate(AVFilterContext *ctx);
int ff_quality_process_command(AVFilterContext *ctx, const char *command, const char *argument,
                               char *response, int response_size, int flags);
void ff_quality_uninit(AVFilterContext *ctx);

/** If a frame is a stand-in, replaces it by one that has the picture too. */
int ff_quality_load(AVFilterContext *ctx, enum QualityInput input, AVFrame **frame);

/** The members of FFFilter that the filters share; each adds its name, class and init(). */
#define QUALITY_FILTER_COMMON(filter_flags) QUALITY_FILTER_COMMON_EXT(QualityContext, filter_flags)

/** The same for a filter whose context starts with a QualityContext. */
#define QUALITY_FILTER_COMMON_EXT(Context, filter_flags)                                           \
    .p.flags   = AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL | AVFILTER_FLAG_METADATA_ONLY |           \
                 AVFILTER_FLAG_REPORTS | (filter_flags),                                           \
    .priv_size = sizeof(Context), .activate = ff_quality_activate,                                 \
    .process_command = ff_quality_process_command, .uninit = ff_quality_uninit,                    \
    FILTER_INPUTS(ff_quality_inputs), FILTER_OUTPUTS(ff_quality_outputs),                          \
    FILTER_QUERY_FUNC2(ff_quality_query_formats)

#endif /* AVFILTER_QUALITY_QUALITY_H */
