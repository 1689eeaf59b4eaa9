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

#include <inttypes.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"

#include "escape.h"

#define REPLACEMENT 0xFFFD

/** Takes a character from the text, which must not be at its end. */
static uint32_t next_character(const char **text)
{
    const uint8_t *start = (const uint8_t *)*text, *end = start;
    int32_t code;

    if (av_utf8_decode(&code, &end, start + strlen(*text), 0) < 0) {
        ++*text;
        return REPLACEMENT;
    }
    *text = (const char *)end;
    return code;
}

static void put_character(FILE *file, uint32_t code)
{
    uint8_t byte;

    PUT_UTF8(code < ' ' ? REPLACEMENT : code, byte, putc(byte, file);)
}

static int is_letter(uint32_t code)
{
    return (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z') || code == '_';
}

static int is_word_character(uint32_t code)
{
    return is_letter(code) || (code >= '0' && code <= '9') || code == '.' || code == '-';
}

/** Whether the text can stand as it is in every format, as all of the filter's own names can. */
static int is_word(const char *text)
{
    const char *end = text;

    while (is_word_character(*end))
        end++;
    return !*end && is_letter(*text);
}

void ff_quality_put_json_string(FILE *file, const char *text)
{
    if (is_word(text)) {
        fprintf(file, "\"%s\"", text);
        return;
    }
    putc('"', file);
    while (*text) {
        const uint32_t code = next_character(&text);

        if (code < ' ' || code == '"' || code == '\\')
            fprintf(file, "\\u%04" PRIX32, code);
        else
            put_character(file, code);
    }
    putc('"', file);
}

void ff_quality_put_csv_cell(FILE *file, const char *text)
{
    if (is_word(text)) {
        fputs(text, file);
        return;
    }
    fputs(strspn(text, "=+-@ ") ? "\"'" : "\"", file);
    while (*text) {
        if (*text == '"')
            putc('"', file);
        put_character(file, next_character(&text));
    }
    putc('"', file);
}

void ff_quality_put_xml_value(FILE *file, const char *text)
{
    putc('"', file);
    while (*text) {
        if (strchr("<>&\"", *text))
            fprintf(file, "&#%d;", *text++);
        else
            put_character(file, next_character(&text));
    }
    putc('"', file);
}

void ff_quality_put_xml_name(FILE *file, const char *text, int taken)
{
    /* Such names as xmlns have a meaning of their own. */
    int must_escape = taken || !is_letter(*text) || av_stristart(text, "xml", NULL);

    if (!must_escape && is_word(text) && !strstr(text, "_x")) {
        fputs(text, file);
        return;
    }
    for (; *text; must_escape = 0) {
        const int like_escape = av_strstart(text, "_x", NULL);
        const uint32_t code   = next_character(&text);

        if (must_escape || like_escape || !is_word_character(code))
            fprintf(file, "_x%04" PRIX32 "_", code);
        else
            putc((int)code, file);
    }
}
