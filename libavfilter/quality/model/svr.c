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

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/attributes.h"
#include "libavutil/avassert.h"
#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/error.h"
#include "libavutil/intfloat.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"

#include "json.h"
#include "svr.h"

#define BLOCK 32 ///< vectors whose kernels are evaluated together
#define LANES 4  ///< partial sums, so that an addition need not wait for the one before

/** A line of the text: one support vector of one regressor. */
typedef struct Term {
    double vector[QUALITY_SVR_MAX_INPUTS];
    double weight;
    int regressor;
    int position; ///< among all lines
    int column;   ///< among the distinct vectors
} Term;

typedef struct Reader {
    QualitySvr *svr;
    const char *in;
    const char **error;
    Term *terms;
    int nb_terms;
} Reader;

static int refuse(Reader *r, const char *reason)
{
    *r->error = reason;
    return AVERROR_INVALIDDATA;
}

static void skip_blanks(Reader *r)
{
    r->in += strspn(r->in, " \t\r");
}

/** Moves on to the next line that is not empty, if this one has been read to its end. */
static int accept_line_end(Reader *r)
{
    skip_blanks(r);
    if (*r->in && *r->in != '\n')
        return 0;
    r->in += strspn(r->in, " \t\r\n");
    return 1;
}

static int accept_word(Reader *r, const char *word)
{
    const char *end;

    if (!av_strstart(r->in, word, &end) || (*end && !av_isspace(*end)))
        return 0;
    r->in = end;
    skip_blanks(r);
    return 1;
}

static int accept_number(Reader *r, double *value)
{
    const char *end = ff_quality_json_number(r->in, value);

    if (!end || fabs(*value) > QUALITY_MODEL_MAX_NUMBER)
        return 0;
    r->in = end;
    return 1;
}

/** Returns the number of support vectors that follow. */
static int read_header(Reader *r, int regressor)
{
    QualitySvr *svr = r->svr;
    double gamma = NAN, rho = NAN, count = NAN;
    int is_regression = 0, is_gaussian = 0;

    while (*r->in && !accept_word(r, "SV")) {
        double *number = accept_word(r, "gamma")      ? &gamma
                         : accept_word(r, "rho")      ? &rho
                         : accept_word(r, "total_sv") ? &count
                                                      : NULL;

        if (number && !(accept_number(r, number) && accept_line_end(r)))
            return refuse(r, "gamma, rho or total_sv is not a number of at most 1e9");
        if (number)
            continue;
        if (accept_word(r, "svm_type"))
            is_regression = accept_word(r, "nu_svr") || accept_word(r, "epsilon_svr");
        else if (accept_word(r, "kernel_type"))
            is_gaussian = accept_word(r, "rbf");
        r->in += strcspn(r->in, "\n");
        accept_line_end(r);
    }
    accept_line_end(r);

    if (!is_regression || !is_gaussian)
        return refuse(r, "only svm_type nu_svr or epsilon_svr with kernel_type rbf is supported");
    if (!(gamma > 0) || isnan(rho) || !(count >= 1) || count != floor(count))
        return refuse(r, "it needs rho, a positive gamma and a positive whole total_sv");
    if (regressor && gamma != svr->gamma)
        return refuse(r, "the members of a collection must have the same gamma");
    if (count > QUALITY_SVR_MAX_VECTORS - r->nb_terms)
        return refuse(
            r, "there are more than " AV_STRINGIFY(QUALITY_SVR_MAX_VECTORS) " support vectors");
    svr->gamma          = gamma;
    svr->rho[regressor] = rho;
    return (int)count;
}

/** Reads "weight index:value index:value ...". A missing index stands for the value 0. */
static int read_term(Reader *r, Term *term)
{
    double index, previous = 0;

    if (!accept_number(r, &term->weight))
        return refuse(r, *r->in ? "a support vector does not start with its coefficient"
                                : "there are fewer support vectors than total_sv says");
    while (!accept_line_end(r)) {
        if (!av_isspace(r->in[-1]) || !accept_number(r, &index) || !av_strstart(r->in, ":", &r->in))
            return refuse(r, "a support vector is not a list of index:value");
        if (index <= previous || index > r->svr->nb_inputs || index != floor(index))
            return refuse(r, "the indices of a support vector must rise from 1 to at most the "
                             "number of features");
        if (!accept_number(r, &term->vector[(int)index - 1]))
            return refuse(r, "a value of a support vector is not a number of at most 1e9");
        previous = index;
    }
    return 0;
}

static int read_regressor(Reader *r, int regressor)
{
    const int count = read_header(r, regressor);
    Term *terms;
    int ret;

    if (count < 0)
        return count;
    if (!(terms = av_realloc_array(r->terms, r->nb_terms + count, sizeof(*terms))))
        return AVERROR(ENOMEM);
    r->terms = terms;

    for (int i = 0; i < count; i++, r->nb_terms++) {
        terms[r->nb_terms] = (Term){ .regressor = regressor, .position = r->nb_terms };
        if ((ret = read_term(r, &terms[r->nb_terms])) < 0)
            return ret;
    }
    return *r->in ? refuse(r, "there are more support vectors than total_sv says") : 0;
}

static int compare_vectors(const Term *a, const Term *b)
{
    for (int i = 0; i < QUALITY_SVR_MAX_INPUTS; i++)
        if (a->vector[i] != b->vector[i])
            return FFDIFFSIGN(a->vector[i], b->vector[i]);
    return 0;
}

/* The order is total, so that the sums do not depend on the C library's qsort(). */
static int compare_terms(const void *first, const void *second)
{
    const Term *a = first, *b = second;
    const int order = compare_vectors(a, b);

    return order ? order : FFDIFFSIGN(a->position, b->position);
}

static int merge_terms(QualitySvr *svr, Term *terms, int nb_terms)
{
    qsort(terms, nb_terms, sizeof(*terms), compare_terms);
    for (int i = 1; i < nb_terms; i++)
        terms[i].column = terms[i - 1].column + !!compare_vectors(&terms[i - 1], &terms[i]);

    svr->nb_vectors = FFALIGN(terms[nb_terms - 1].column + 1, BLOCK);
    svr->vectors    = av_calloc(svr->nb_vectors, svr->nb_inputs * sizeof(*svr->vectors));
    svr->weights    = av_calloc(svr->nb_vectors, svr->nb_regressors * sizeof(*svr->weights));
    if (!svr->vectors || !svr->weights)
        return AVERROR(ENOMEM);

    for (const Term *term = terms; term < terms + nb_terms; term++) {
        for (int i = 0; i < svr->nb_inputs; i++)
            svr->vectors[i * svr->nb_vectors + term->column] = term->vector[i];
        svr->weights[term->regressor * svr->nb_vectors + term->column] += term->weight;
    }
    return 0;
}

av_cold int ff_quality_svr_init(QualitySvr *svr, int nb_inputs, const char *const *texts,
                                int nb_texts, const char **error)
{
    Reader r = { .svr = svr, .error = error };
    int ret  = 0;

    av_assert0(nb_texts > 0);
    *svr = (QualitySvr){ .nb_inputs = nb_inputs, .nb_regressors = nb_texts };
    for (int i = 0; i < nb_texts && ret >= 0; i++) {
        r.in = texts[i];
        ret  = read_regressor(&r, i);
    }
    if (ret >= 0)
        ret = merge_terms(svr, r.terms, r.nb_terms);
    av_free(r.terms);
    return ret;
}

/**
 * 2^x for -1000 <= x <= 0, with a relative error below 1e-15. The C library's functions round
 * differently from one system to the next, and their calls cannot be vectorised.
 */
static av_always_inline double power_of_two(double x)
{
    /* The addition rounds x to an integer, and leaves that in the low bits. */
    const double shifter = 0x1.8p52;
    const double shifted = x + shifter;
    const double scale   = av_int2double((av_double2int(shifted) + 1023) << 52);

    /* Pade approximant [6/6] of e^r. */
    const double r    = (x - (shifted - shifter)) * M_LN2;
    const double r2   = r * r;
    const double even = ((r2 + 840) * r2 + 75600) * r2 + 665280;
    const double odd  = ((r2 * 42 + 10080) * r2 + 332640) * r;

    return (even + odd) / (even - odd) * scale;
}

static void evaluate_kernels(const QualitySvr *svr, int first, const double *inputs,
                             double kernels[BLOCK])
{
    const double factor     = -svr->gamma / M_LN2;
    double distances[BLOCK] = { 0 };

    for (int i = 0; i < svr->nb_inputs; i++) {
        const double *coordinates = &svr->vectors[i * svr->nb_vectors + first];

        for (int k = 0; k < BLOCK; k++)
            distances[k] += (inputs[i] - coordinates[k]) * (inputs[i] - coordinates[k]);
    }
    for (int k = 0; k < BLOCK; k++)
        kernels[k] = power_of_two(FFMAX(factor * distances[k], -1000));
}

void ff_quality_svr_predict(const QualitySvr *svr, const double *inputs, double *outputs)
{
    for (int i = 0; i < svr->nb_regressors; i++)
        outputs[i] = -svr->rho[i];

    for (int first = 0; first < svr->nb_vectors; first += BLOCK) {
        double kernels[BLOCK];

        evaluate_kernels(svr, first, inputs, kernels);
        for (int i = 0; i < svr->nb_regressors; i++) {
            const double *weights = &svr->weights[i * svr->nb_vectors + first];
            double sums[LANES]    = { 0 };

            for (int k = 0; k < BLOCK; k += LANES)
                for (int lane = 0; lane < LANES; lane++)
                    sums[lane] += weights[k + lane] * kernels[k + lane];
            outputs[i] += (sums[0] + sums[2]) + (sums[1] + sums[3]);
        }
    }
}

av_cold void ff_quality_svr_uninit(QualitySvr *svr)
{
    av_freep(&svr->vectors);
    av_freep(&svr->weights);
}
