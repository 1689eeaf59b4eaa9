#!/bin/sh
# Usage: quality-case.sh CASE [cpu|cuda|vulkan FFMPEG [OPTION...]]
#
# Prints the scores of a case, which are the same on every back end. Without a back end it prints
# the case itself: the graph of the distorted input, that of the reference, and the options.
set -efu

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

options=metrics=psnr_hvs+vif+ms_ssim+ssim+psnr
case $1 in
psnr_hvs | vif | ms_ssim | ssim | psnr)
    pair 191x177 yuv420p 8
    options=metrics=$1 ;;
cambi)
    ref=$(original 259x131 yuv420p 8)
    dist=$(generate 259x131 yuv420p 8 '20+mod(floor((3*Y*Y+2*X*X+X*Y)/(4096+999*N)),99)')
    options=metrics=cambi ;;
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
vmaf)
    pair 101x67 yuv420p 8
    options=metrics=vmaf:model=path=tests/data/quality-model.json ;;
vmaf-scaled)
    ref=$(original 96x64 yuv420p10 10) dist=$(degraded 48x32 yuv420p 8)
    options=metrics=vmaf:model=path=tests/data/quality-model.json:feature=name=adm:n_subsample=2 ;;
vmaf-v1)
    pair 180x216 yuv444p 8
    options=metrics=vmaf:model=path=tests/data/quality-model-v1.json ;;
vmaf-v1-scaled)
    # Bands, and beside them waves, without which SpEED would be ill-conditioned.
    bands='20+floor((3*Y*Y+2*X*X+X*Y)*(8+N)/(W*W))'
    bands="if(lt(X,W/3),$bands,abs(mod(floor((3*Y*Y+2*X*X+X*Y)*999/(W*W)),256)-128))"
    ref=$(generate 180x216 yuv444p 8 "$bands")
    dist=$(generate 120x144 yuv444p 8 "$bands")
    options=metrics=psnr+cambi:model=path=tests/data/quality-model-v1.json ;;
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
    options=metrics=psnr_hvs+psnr:scaler=$1 ;;
*)
    echo "no such case: $1" >&2
    exit 2 ;;
esac

if [ $# -eq 1 ]; then
    echo "$dist $ref $options"
    exit
fi

backend=$2 filter=quality upload=null
shift 2
if [ "$backend" != cpu ]; then
    filter=quality_$backend upload=hwupload
    set -- "$@" -init_hw_device "$backend"
fi
exec "$@" -nostdin -nostats -noauto_conversion_filters -lavfi \
    "$dist,${upload}[d];$ref,${upload}[r];[d][r]$filter=$options,metadata=print:file=-" -f null -
