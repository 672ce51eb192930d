//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use bytemuck::Pod;
use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::json::{Meshopt, MeshoptFilter, MeshoptMode};
use crate::format::input::contain_panic;

/// No stream expands further than this: a block of 256 equal elements takes two bits a column.
const MAX_EXPANSION: u64 = 1024;

/// Decompresses one buffer view. The error is the cause.
pub(super) fn decode(stream: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, String> {
    let (count, stride) = (stream.count.get(), stream.byte_stride.get());
    check_layout(stream)?;
    if count as u64 * stride as u64 > packed.len() as u64 * MAX_EXPANSION {
        return Err(format!("{} bytes of meshopt data cannot hold {count} elements", packed.len()));
    }
    let decoded = contain_panic(|| match stream.mode {
        MeshoptMode::Attributes => attributes(count, stride, stream.filter, packed),
        MeshoptMode::Triangles | MeshoptMode::Indices => {
            indices(count, stride, stream.mode, packed)
        }
    });
    decoded.flatten().ok_or_else(|| "the meshopt data is damaged".to_owned())
}

fn check_layout(stream: &Meshopt) -> Result<(), String> {
    let Meshopt { mode, filter, count, byte_stride, .. } = *stream;
    let stride_fits = match (mode, filter) {
        (MeshoptMode::Attributes, MeshoptFilter::None | MeshoptFilter::Exponential) => {
            matches!(byte_stride.0, 4..=256) && byte_stride.0.is_multiple_of(4)
        }
        (MeshoptMode::Attributes, MeshoptFilter::Quaternion) => byte_stride.0 == 8,
        (MeshoptMode::Attributes, _) => matches!(byte_stride.0, 4 | 8),
        (_, MeshoptFilter::None) => matches!(byte_stride.0, 2 | 4),
        _ => false,
    };
    if !stride_fits {
        return Err(format!("its meshopt mode and filter do not allow a stride of {byte_stride}"));
    }
    if mode == MeshoptMode::Triangles && !count.0.is_multiple_of(3) {
        return Err(format!("{count} meshopt indices are not a whole number of triangles"));
    }
    Ok(())
}

fn attributes(
    count: usize,
    stride: usize,
    filter: MeshoptFilter,
    packed: &[u8],
) -> Option<Vec<u8>> {
    let mut bytes = vec![0; count * stride];
    vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, packed).ok()?;
    match (filter, stride) {
        (MeshoptFilter::None, _) => {}
        (MeshoptFilter::Octahedral, 4) => apply(&mut bytes, vertexfilter::decode_filter_oct8),
        (MeshoptFilter::Octahedral, _) => apply(&mut bytes, vertexfilter::decode_filter_oct16),
        (MeshoptFilter::Quaternion, _) => apply(&mut bytes, vertexfilter::decode_filter_quat),
        (MeshoptFilter::Exponential, _) => apply(&mut bytes, vertexfilter::decode_filter_exp),
        (MeshoptFilter::Color, 4) => apply(&mut bytes, vertexfilter::decode_filter_color8),
        (MeshoptFilter::Color, _) => apply(&mut bytes, vertexfilter::decode_filter_color16),
    }
    Some(bytes)
}

/// Runs a filter on little-endian words, a piece at a time because `bytes` may be unaligned.
fn apply<Word: Pod>(bytes: &mut [u8], filter: fn(&mut [Word])) {
    let swap_if_big_endian = |bytes: &mut [u8]| {
        if cfg!(target_endian = "big") {
            bytes.chunks_exact_mut(size_of::<Word>()).for_each(<[u8]>::reverse);
        }
    };
    for piece in bytes.chunks_mut(1 << 16) {
        swap_if_big_endian(piece);
        let mut words: Vec<Word> = bytemuck::pod_collect_to_vec(piece);
        filter(&mut words);
        piece.copy_from_slice(bytemuck::cast_slice(&words));
        swap_if_big_endian(piece);
    }
}

fn indices(count: usize, stride: usize, mode: MeshoptMode, packed: &[u8]) -> Option<Vec<u8>> {
    let mut indices = vec![0_u32; count];
    match mode {
        MeshoptMode::Triangles => indexcodec::decode_index_buffer(&mut indices, packed).ok()?,
        _ => indexcodec::decode_index_sequence(&mut indices, packed).ok()?,
    }
    Some(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}
