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

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/error.h"
#include "libavutil/mem.h"

#include "json.h"

#define DIGITS          "0123456789"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct Parser {
    QualityJson *json;
    const char *in;
    char *out; ///< the free part of json->strings
    int nb_values;
} Parser;

static int refuse(Parser *p, const char *reason)
{
    p->json->error = *p->in ? reason : "the text ends too soon, or is not UTF-8";
    return AVERROR_INVALIDDATA;
}

static void skip_space(Parser *p)
{
    p->in += strspn(p->in, " \t\r\n");
}

/** Consumes c if it is the next token. */
static int accept_token(Parser *p, char c)
{
    skip_space(p);
    if (*p->in != c)
        return 0;
    p->in++;
    return 1;
}

static const char *skip_digits(const char *text)
{
    const size_t length = strspn(text, DIGITS);

    return length ? text + length : NULL;
}

static const char *skip_number(const char *text)
{
    text += *text == '-';
    text  = *text == '0' ? text + 1 : skip_digits(text);
    if (text && *text == '.')
        text = skip_digits(text + 1);
    if (text && (*text == 'e' || *text == 'E'))
        text = skip_digits(text + 1 + (text[1] == '+' || text[1] == '-'));
    return text;
}

const char *ff_quality_json_number(const char *text, double *value)
{
    const char *end = skip_number(text);
    char copy[64];

    if (!end || end - text >= sizeof(copy))
        return NULL;
    memcpy(copy, text, end - text);
    copy[end - text] = 0;
    /* Unlike av_strtod(), this ignores the locale and rounds alike everywhere. */
    return av_sscanf(copy, "%lf", value) == 1 ? end : NULL;
}

/* No name that matters is outside ASCII, so surrogate pairs are not joined. */
static int parse_code_point(Parser *p)
{
    unsigned code = 0;
    uint8_t byte;

    for (int i = 0; i < 4; i++, p->in++) {
        if (!av_isxdigit(*p->in))
            return refuse(p, "\\u needs four hexadecimal digits");
        code = code << 4 | (av_isdigit(*p->in) ? *p->in - '0' : av_tolower(*p->in) - 'a' + 10);
    }
    if (!code)
        return refuse(p, "a string holds a null character");
    PUT_UTF8(code, byte, *p->out++ = byte;)
    return 0;
}

static int parse_escape(Parser *p)
{
    static const char escapes[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *escape = memchr(escapes, *p->in, sizeof(escapes) - 1);

    if (!escape && *p->in != 'u')
        return refuse(p, "a backslash starts an unknown escape");
    p->in++;
    if (!escape)
        return parse_code_point(p);
    *p->out++ = meanings[escape - escapes];
    return 0;
}

/** Starts after the opening quote. */
static int parse_string(Parser *p, const char **string)
{
    int ret;

    *string = p->out;
    while (*p->in != '"') {
        if ((uint8_t)*p->in < ' ')
            return refuse(p, "a string holds a line break or another control character");
        if (*p->in++ != '\\')
            *p->out++ = p->in[-1];
        else if ((ret = parse_escape(p)) < 0)
            return ret;
    }
    p->in++;
    *p->out++ = 0;
    return 0;
}

static int parse_word(Parser *p, QualityJsonValue *value)
{
    const char *end;

    if (av_strstart(p->in, "null", &end))
        value->type = QUALITY_JSON_NULL;
    else if (av_strstart(p->in, "true", &end) || av_strstart(p->in, "false", &end))
        value->type = QUALITY_JSON_BOOLEAN;
    else if ((end = skip_number(p->in)))
        value->type = QUALITY_JSON_NUMBER;
    else
        return refuse(p, "a value is expected");

    value->text = p->out;
    while (p->in < end)
        *p->out++ = *p->in++;
    *p->out++ = 0;
    return 0;
}

static int parse_value(Parser *p, const char *key, int depth);

/** Starts after the opening bracket or brace. */
static int parse_children(Parser *p, QualityJsonValue *parent, int depth)
{
    const int is_object           = parent->type == QUALITY_JSON_OBJECT;
    const char closing            = is_object ? '}' : ']';
    const QualityJsonValue **link = &parent->first;

    if (depth == QUALITY_JSON_MAX_DEPTH)
        return refuse(p,
                      "values are nested more than " AV_STRINGIFY(QUALITY_JSON_MAX_DEPTH) " deep");
    if (accept_token(p, closing))
        return 0;
    do {
        QualityJsonValue *child = &p->json->values[p->nb_values];
        const char *key         = NULL;
        int ret;

        if (is_object) {
            if (!accept_token(p, '"'))
                return refuse(p, "a key in double quotes is expected");
            if ((ret = parse_string(p, &key)) < 0)
                return ret;
            if (!accept_token(p, ':'))
                return refuse(p, "a colon is expected");
        }
        if ((ret = parse_value(p, key, depth + 1)) < 0)
            return ret;
        *link = child;
        link  = &child->next;
        parent->count++;
    } while (accept_token(p, ','));
    return accept_token(p, closing) ? 0 : refuse(p, "a comma or a closing bracket is expected");
}

static int parse_value(Parser *p, const char *key, int depth)
{
    QualityJsonValue *value = &p->json->values[p->nb_values];

    if (p->nb_values++ == QUALITY_JSON_MAX_VALUES)
        return refuse(p, "there are more than " AV_STRINGIFY(QUALITY_JSON_MAX_VALUES) " values");
    *value = (QualityJsonValue){ .key = key, .text = "" };

    if (accept_token(p, '"')) {
        value->type = QUALITY_JSON_STRING;
        return parse_string(p, &value->text);
    }
    if (*p->in == '[' || *p->in == '{') {
        value->type = *p->in++ == '[' ? QUALITY_JSON_ARRAY : QUALITY_JSON_OBJECT;
        return parse_children(p, value, depth);
    }
    return parse_word(p, value);
}

int ff_quality_json_parse(QualityJson *json, const char *text, size_t size)
{
    Parser p = { .json = json, .in = text };
    int ret;

    /* Each value starts at a byte of its own, and its terminator takes the place of the next. */
    *json = (QualityJson){
        .values  = av_malloc_array(FFMIN(size + 1, QUALITY_JSON_MAX_VALUES), sizeof(*json->values)),
        .strings = av_malloc(size + 1),
    };
    if (!json->values || !json->strings)
        return AVERROR(ENOMEM);
    p.out = json->strings;

    av_strstart(text, BYTE_ORDER_MARK, &p.in);
    if ((ret = parse_value(&p, NULL, 0)) >= 0) {
        skip_space(&p);
        if (p.in == text + size)
            return 0;
        ret = refuse(&p, "text follows the end of the document");
    }
    json->error_line = 1;
    for (; text < p.in; text++)
        json->error_line += *text == '\n';
    return ret;
}

void ff_quality_json_free(QualityJson *json)
{
    av_freep(&json->values);
    av_freep(&json->strings);
}

const QualityJsonValue *ff_quality_json_member(const QualityJsonValue *object, const char *key)
{
    const QualityJsonValue *found = NULL;

    if (!object || object->type != QUALITY_JSON_OBJECT)
        return NULL;
    for (const QualityJsonValue *member = object->first; member; member = member->next)
        if (!strcmp(member->key, key))
            found = member;
    return found && found->type != QUALITY_JSON_NULL ? found : NULL;
}
