//! TLS from PEM files.

use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use skep_base::{Error, Result, Settings};
use tokio_rustls::TlsAcceptor;

const CERTIFICATE: &str = "skep.server.tls.certificate";
const KEY: &str = "skep.server.tls.key";

/// `None` if the settings don't ask for TLS.
pub(crate) fn acceptor(settings: &Settings) -> Result<Option<TlsAcceptor>> {
    let (certificate, key) = match (settings.text(CERTIFICATE), settings.text(KEY)) {
        ("", "") if !settings.flag("hive.server2.use.SSL") => return Ok(None),
        ("", _) | (_, "") => {
            let error = Error::execution(format_args!("TLS needs two PEM files, named by {CERTIFICATE} and {KEY}"));
            return Err(error.note("a Java key store is not read"));
        }
        files => files,
    };
    let chain = certificates(certificate)?;
    let key = PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable(key, error))?;
    let config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|error| Error::execution(error).context(certificate))?;
    Ok(Some(Arc::new(config).into()))
}

/// Trusts the certificates in a file or, without one, those of the system.
pub(crate) fn client_config(trusted: Option<&str>) -> Result<ClientConfig> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match trusted {
        Some(file) => certificates(file)?,
        None => rustls_native_certs::load_native_certs().certs,
    });
    let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    Ok(builder.map_err(Error::execution)?.with_root_certificates(roots).with_no_client_auth())
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the provider that all our TLS shares")]
fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn certificates(file: &str) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(unreadable(file, "it has no certificate")),
        outcome => outcome.map_err(|error| unreadable(file, error)),
    }
}

fn unreadable(file: &str, why: impl std::fmt::Display) -> Error {
    Error::execution(format_args!("Cannot read {file} as PEM: {why}"))
}
