//! Checksums and digests.

use std::sync::Arc;

use arrow::array::Int32Array;
use md5::{Digest, Md5};
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512};
use skep_base::Result;
use skep_types::HiveType;
use skep_types::hash::{self, Version};

use crate::framework::{Call, Registry, Text, Typed};

pub(super) fn register(r: &mut Registry) {
    r.function("hash", "_FUNC_(x1, x2, ...) - the hash that buckets tables of bucketing version 1")
        .class("GenericUDFHash")
        .example("_FUNC_('abc'), _FUNC_(1, 2)", "96354\t33")
        .bind(|call| bucket_hash(call, Version::V1));
    r.function("murmur_hash", "_FUNC_(x1, x2, ...) - the hash that buckets tables of bucketing version 2")
        .class("GenericUDFMurmurHash")
        .example("_FUNC_(1)", "1321152925")
        .bind(|call| bucket_hash(call, Version::V2));
    r.function("crc32", "_FUNC_(str) - the CRC-32 checksum, as a BIGINT")
        .class("UDFCrc32")
        .example("_FUNC_('ABC')", "2743272264")
        .map(|bytes: &[u8]| i64::from(crc32fast::hash(bytes)));
    r.function("md5", "_FUNC_(str) - the MD5 digest, in hexadecimal")
        .class("UDFMd5")
        .example("_FUNC_('ABC')", "902fbdd2b1df0c4f70b4a5d23525e932")
        .text(digest::<Md5>);
    r.function("sha1", "_FUNC_(str) - the SHA-1 digest, in hexadecimal")
        .alias("sha")
        .class("UDFSha1")
        .example("_FUNC_('ABC')", "3c01bdbb26f358bab27f267924aa2c9a03fcfdb8")
        .text(digest::<Sha1>);
    r.function("sha2", "_FUNC_(str, bits) - the SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal")
        .class("GenericUDFSha2")
        .example("_FUNC_('ABC', 224)", "107c5072b799c4771f328304cfe1ebb375eb6ea7f35a3aa753836fad")
        .text(sha2);
}

fn bucket_hash(call: Call, version: Version) -> Result<Typed> {
    let types: Vec<_> = call.args.iter().map(|arg| arg.ty.clone()).collect();
    call.kernel(HiveType::Int, move |batch| {
        Ok(Arc::new(Int32Array::from(hash::rows(batch.arrays()?.iter().zip(&types), batch.rows, version))))
    })
}

pub(super) fn digest<D: Digest>(bytes: &[u8], out: &mut Text) -> Option<()> {
    let digest = D::digest(bytes);
    out.resize(digest.len() * 2, 0);
    hex::encode_to_slice(digest, out).ok()
}

pub(super) fn sha2(bytes: &[u8], bits: i32, out: &mut Text) -> Option<()> {
    match bits {
        224 => digest::<Sha224>(bytes, out),
        0 | 256 => digest::<Sha256>(bytes, out),
        384 => digest::<Sha384>(bytes, out),
        512 => digest::<Sha512>(bytes, out),
        _ => None,
    }
}
