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
 * The file behind a log, and the checks that keep a log from destroying anything.
 *
 * Files are told apart by their identity, so another spelling of a path or a link changes nothing.
 * The path - is standard output. All functions log the reason for a failure.
 */

#ifndef AVFILTER_QUALITY_REPORT_LOG_FILE_H
#define AVFILTER_QUALITY_REPORT_LOG_FILE_H

#include <stdint.h>
#include <stdio.h>

/** Starts zeroed, and must not move while it is claimed. */
typedef struct QualityLogFile {
    void *log_ctx;
    const char *path;
    FILE *stream; ///< NULL except between begin and end

    FILE *claim;
    uint64_t device, inode;
    int regular; ///< not a pipe or a device
    int created; ///< by the claim, and still empty
    struct QualityLogFile *next_claimed;
} QualityLogFile;

/** Refuses a path at which there is a file that is neither empty nor a log. Changes nothing. */
int ff_quality_log_file_check(void *log_ctx, const char *path);

/** Checks the path, and reserves it unless another log or file of this process is there. */
int ff_quality_log_file_claim(QualityLogFile *file, void *log_ctx, const char *path);

/** Empties a claimed file and opens the stream. */
int ff_quality_log_file_begin(QualityLogFile *file);

/** Finds the errors of earlier writes, and closes the stream after one. */
int ff_quality_log_file_flush(QualityLogFile *file);

int ff_quality_log_file_end(QualityLogFile *file);

/** Gives up the claim, if any. A log that was never begun leaves the path as it was. */
void ff_quality_log_file_release(QualityLogFile *file);

#endif /* AVFILTER_QUALITY_REPORT_LOG_FILE_H */
