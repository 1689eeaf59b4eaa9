#!/bin/sh
# Usage: quality-case.sh cpu|cuda|vulkan CASE REFERENCE FFMPEG [OPTION...]
#
# Prints the scores of a case. One that is within tolerance of the same line of REFERENCE is
# printed as it stands there, so that a plain diff judges every back end by the one file.
set -efu
backend=$1 name=$2 reference=$3
shift 3

# generate SIZE FORMAT DEPTH EXPRESSION: six frames of a pattern, which EXPRESSION reads as ld(0).
generate() {
    planes='' plane=0
    for component in lum cb cr; do
        wave="abs(mod(floor((3*Y*Y+2*X*X+X*Y)/64)+100*$plane+37*N,512)-256)"
        planes="$planes:$component='st(0,floor($wave*(2^$3-1)/256));$4'"
        plane=$((plane + 1))
    done
    echo "nullsrc=s=$1:r=6:d=1,format=$2,geq=interpolation=nearest$planes"
}

original() {
    generate "$1" "$2" "$3" 'ld(0)'
}

degraded() {
    generate "$1" "$2" "$3" "min(2^$3-1,ld(0)-mod(ld(0),2^($3-5))+mod(5*Y+3*X+X*Y,7+N)*2^($3-8))"
}

# pair SIZE FORMAT DEPTH
pair() {
    dist=$(degraded "$@") ref=$(original "$@")
}

options=metrics=all
case $name in
psnr_hvs | vif | ms_ssim | ssim | psnr)
    pair 191x177 yuv420p 8
    options=metrics=$name ;;
nv12)
    pair 256x176 yuv420p 8
    dist=$dist,scale,format=nv12 ;;
p010)
    pair 178x180 yuv420p10 10
    dist=$dist,scale,format=p010 ref=$ref,scale,format=p010 ;;
yuv444p16)
    pair 177x179 yuv444p16 16 ;;
options)
    pair 101x67 yuv422p 8
    options=metrics=vif+ssim:vif_gain_limit=1:ssim_scale=3:n_subsample=2 ;;
negated)
    ref=$(original 176x176 yuv420p 8) dist=$(generate 176x176 yuv420p 8 '255-ld(0)') ;;
identical)
    ref=$(original 176x176 yuv420p 8) dist=$ref ;;
mixed)
    ref=$(original 96x64 yuv422p10 10) dist=$(degraded 96x64 yuv420p 8)
    options=metrics=psnr_hvs+vif+psnr ;;
bicubic | lanczos | bilinear)
    pair 150x100 yuv420p 8
    dist=$dist,scale=64:42:flags=area+accurate_rnd+bitexact
    options=metrics=psnr_hvs+psnr:scaler=$name ;;
*)
    echo "no such case: $name" >&2
    exit 2 ;;
esac

filter=quality upload=null
if [ "$backend" != cpu ]; then
    filter=quality_$backend upload=hwupload
    set -- "$@" -init_hw_device "$backend"
fi

# Not in a pipeline, which would hide the exit status.
scores=$("$@" -nostdin -nostats -noauto_conversion_filters -lavfi \
    "$dist,${upload}[d];$ref,${upload}[r];[d][r]$filter=$options,metadata=print:file=-" -f null -)

printf '%s\n' "$scores" | tr -d '\r' | awk -F= -v reference="$reference" '
    function tolerance(key) {
        return key ~ /psnr_hvs/ ? 1e-5 : key ~ /ssim/ ? 2e-6 : 0
    }
    # Decibels magnify an error without bound near 1, so they are compared as scores.
    function linear(key, value) {
        return key ~ /ssim_db/ ? 1 - 10 ^ (-value / 10) : value
    }
    (getline line < reference) > 0 && split(line, expected) == 2 && $1 == expected[1] &&
    $2 ~ /^-?[0-9]+\.[0-9]+$/ {
        difference = linear($1, $2) - linear($1, expected[2])
        if (difference <= tolerance($1) && -difference <= tolerance($1))
            $0 = line
    }
    { print }'
