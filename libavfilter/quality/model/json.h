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
 * A JSON reader (RFC 8259) for small documents that nobody has vouched for.
 */

#ifndef AVFILTER_QUALITY_MODEL_JSON_H
#define AVFILTER_QUALITY_MODEL_JSON_H

#include <stddef.h>

#define QUALITY_JSON_MAX_DEPTH  16
#define QUALITY_JSON_MAX_VALUES 65536

enum QualityJsonType {
    QUALITY_JSON_NULL,
    QUALITY_JSON_BOOLEAN,
    QUALITY_JSON_NUMBER,
    QUALITY_JSON_STRING,
    QUALITY_JSON_ARRAY,
    QUALITY_JSON_OBJECT,
};

typedef struct QualityJsonValue {
    enum QualityJsonType type;
    int count;        ///< of the elements or members
    const char *key;  ///< if it is a member of an object
    const char *text; ///< a string's content, a number or literal as written, otherwise empty
    const struct QualityJsonValue *first; ///< element or member
    const struct QualityJsonValue *next;  ///< in the same array or object
} QualityJsonValue;

typedef struct QualityJson {
    QualityJsonValue *values; ///< the first is the root
    char *strings;
    const char *error; ///< why the document was refused
    int error_line;
} QualityJson;

/**
 * Parses size bytes of UTF-8, which a null byte must follow. The result holds no pointer into
 * them, and needs ff_quality_json_free() even after a failure.
 *
 * @return 0, AVERROR(ENOMEM), or AVERROR_INVALIDDATA with error and error_line set
 */
int ff_quality_json_parse(QualityJson *json, const char *text, size_t size);

void ff_quality_json_free(QualityJson *json);

/** The last member of that name, or NULL if it is absent or null, or if object is no object. */
const QualityJsonValue *ff_quality_json_member(const QualityJsonValue *object, const char *key);

/**
 * Reads a number in JSON's syntax from the start of text, whatever the locale.
 *
 * @return where it ends, or NULL if there is none
 */
const char *ff_quality_json_number(const char *text, double *value);

#endif /* AVFILTER_QUALITY_MODEL_JSON_H */
