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
 * Writes the names that users give their models so that they stay text.
 *
 * Control characters and bytes that are not UTF-8 become U+FFFD where a format cannot hold them.
 */

#ifndef AVFILTER_QUALITY_REPORT_ESCAPE_H
#define AVFILTER_QUALITY_REPORT_ESCAPE_H

#include <stdio.h>

/** With its quotes. */
void ff_quality_put_json_string(FILE *file, const char *text);

/** A cell that a spreadsheet would take for a formula gets an apostrophe in front. */
void ff_quality_put_csv_cell(FILE *file, const char *text);

/** The value of an attribute, with its quotes. */
void ff_quality_put_xml_value(FILE *file, const char *text);

/**
 * The name of an attribute. As in SQL/XML, a character that it cannot have becomes _xHHHH_.
 *
 * @param taken whether the element has another attribute of this name
 */
void ff_quality_put_xml_name(FILE *file, const char *text, int taken);

#endif /* AVFILTER_QUALITY_REPORT_ESCAPE_H */
