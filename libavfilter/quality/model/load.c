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
 * Where the text of a model comes from: a file, or the library itself.
 */

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/attributes.h"
#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/file_open.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "model.h"

#define MAX_FILE_MIB  4
#define MAX_FILE_SIZE (MAX_FILE_MIB << 20)

/** Made from builtin/ by the Makefile: version, text, version, text and so on, each a C string. */
extern const unsigned char ff_quality_models_data[];

static const char *next_string(const char *string)
{
    return string + strlen(string) + 1;
}

static const char *find_builtin(const char *version)
{
    for (const char *v = (const char *)ff_quality_models_data; *v; v = next_string(next_string(v)))
        if (!strcmp(v, version))
            return next_string(v);
    return NULL;
}

av_cold int ff_quality_model_is_builtin(const char *version)
{
    return !!find_builtin(version);
}

av_cold int ff_quality_model_load_builtin(QualityModel *model, void *log_ctx, const char *version,
                                          int flags)
{
    const char *text = find_builtin(version);
    char list[1024]  = "";

    if (text)
        return ff_quality_model_parse(model, log_ctx, version, text, strlen(text), flags);

    for (const char *v = (const char *)ff_quality_models_data; *v; v = next_string(next_string(v)))
        av_strlcatf(list, sizeof(list), "%s%s", *list ? ", " : "", v);
    if (*list)
        av_log(log_ctx, AV_LOG_ERROR,
               "There is no built-in model '%s'. Give a file with model=path=FILE, or one of these "
               "versions: %s.\n",
               version, list);
    else
        av_log(log_ctx, AV_LOG_ERROR,
               "The model '%s' is not built in, as this FFmpeg was built without Netflix's models. "
               "Download its file from https://github.com/Netflix/vmaf/tree/master/model and give "
               "model=path=FILE, or build again with access to the internet or with "
               "-Dmodels=FOLDER (for tools/overlay, --models FOLDER).\n",
               version);
    return AVERROR(EINVAL);
}

/** Returns the number of bytes read. The file may be a pipe, so its size is not asked for. */
static int read_file(const char *path, char *buffer, int capacity)
{
    FILE *file = avpriv_fopen_utf8(path, "rb");
    int ret;

    if (!file)
        return AVERROR(errno);
    ret = fread(buffer, 1, capacity, file);
    if (ferror(file))
        ret = AVERROR(errno ? errno : EIO);
    fclose(file);
    return ret;
}

av_cold int ff_quality_model_load_file(QualityModel *model, void *log_ctx, const char *path,
                                       int flags)
{
    char *text = av_malloc(MAX_FILE_SIZE + 1);
    int ret;

    if (!text)
        return AVERROR(ENOMEM);
    if ((ret = read_file(path, text, MAX_FILE_SIZE + 1)) < 0) {
        av_log(log_ctx, AV_LOG_ERROR, "Cannot read the model '%s': %s\n", path, av_err2str(ret));
    } else if (ret > MAX_FILE_SIZE) {
        av_log(log_ctx, AV_LOG_ERROR, "Cannot use the model '%s': it is larger than %d MiB.\n",
               path, MAX_FILE_MIB);
        ret = AVERROR_INVALIDDATA;
    } else {
        text[ret] = 0;
        ret       = ff_quality_model_parse(model, log_ctx, path, text, ret, flags);
    }
    av_free(text);
    return ret;
}
