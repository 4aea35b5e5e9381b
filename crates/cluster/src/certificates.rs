//! A cluster's own certificate authority. Whoever holds a certificate from it is a member.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rcgen::{BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair};
use skep_base::{Error, Result};
use tonic::transport::{Certificate, ClientTlsConfig, Identity, ServerTlsConfig};

/// The name in every member's certificate, so that none is tied to a host or an address.
const MEMBER_NAME: &str = "skep-cluster";

const AUTHORITY: &str = "ca.pem";
const AUTHORITY_KEY: &str = "ca.key";
const MEMBER: &str = "member.pem";
const MEMBER_KEY: &str = "member.key";

/// A folder of certificates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificates(PathBuf);

type Files = Vec<(&'static str, String)>;

impl Certificates {
    /// The folder that `skep.cluster.certificates` names, or else the one in `$SKEP_HOME`.
    pub fn locate(setting: &str, home: &Path) -> Self {
        Self(if setting.is_empty() { home.join("cluster") } else { setting.into() })
    }

    /// Founds an authority with a first member, unless the folder has one.
    pub fn found(&self) -> Result<()> {
        if self.0.join(AUTHORITY).exists() {
            return Ok(());
        }
        let key = KeyPair::generate().map_err(Error::execution)?;
        let authority = authority().self_signed(&key).map_err(Error::execution)?;
        let mut files = vec![(AUTHORITY, authority.pem()), (AUTHORITY_KEY, key.serialize_pem())];
        files.extend(member(key).map_err(Error::execution)?);
        // Another process may have been first.
        install(&self.0, &files).or_else(|error| if self.0.join(AUTHORITY).exists() { Ok(()) } else { Err(error) })
    }

    /// Makes a new folder with all that another member needs, which is not the authority's key.
    pub fn issue(&self, folder: &Path) -> Result<()> {
        self.found()?;
        let key = KeyPair::from_pem(&self.read(AUTHORITY_KEY)?).map_err(Error::execution)?;
        let mut files = member(key).map_err(Error::execution)?;
        files.push((AUTHORITY, self.read(AUTHORITY)?));
        install(folder, &files)
    }

    pub(crate) fn for_server(&self) -> Result<ServerTlsConfig> {
        let (authority, identity) = self.load()?;
        Ok(ServerTlsConfig::new().identity(identity).client_ca_root(authority))
    }

    pub(crate) fn for_client(&self) -> Result<ClientTlsConfig> {
        let (authority, identity) = self.load()?;
        Ok(ClientTlsConfig::new().identity(identity).ca_certificate(authority).domain_name(MEMBER_NAME))
    }

    fn load(&self) -> Result<(Certificate, Identity)> {
        let authority = Certificate::from_pem(self.read(AUTHORITY)?);
        Ok((authority, Identity::from_pem(self.read(MEMBER)?, self.read(MEMBER_KEY)?)))
    }

    fn read(&self, name: &str) -> Result<String> {
        let path = self.0.join(name);
        fs::read_to_string(&path).map_err(|error| {
            Error::execution(format_args!("Cannot read the cluster's certificate {}: {error}", path.display()))
                .note("run `skep certificates FOLDER` where the scheduler was first started, and copy FOLDER here")
        })
    }
}

fn authority() -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, "skep cluster authority");
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params
}

fn member(authority_key: KeyPair) -> Result<Files, rcgen::Error> {
    let mut params = CertificateParams::new([MEMBER_NAME.to_owned()])?;
    params.distinguished_name.push(DnType::CommonName, MEMBER_NAME);
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth, ExtendedKeyUsagePurpose::ClientAuth];
    let key = KeyPair::generate()?;
    let certificate = params.signed_by(&key, &Issuer::new(authority(), authority_key))?;
    Ok(vec![(MEMBER, certificate.pem()), (MEMBER_KEY, key.serialize_pem())])
}

/// The folder appears whole, for its owner alone, and never takes the place of one that holds anything.
fn install(folder: &Path, files: &Files) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = std::path::absolute(folder)?;
        let parent = folder.parent().unwrap_or(&folder);
        fs::create_dir_all(parent)?;
        let draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o700)).tempdir_in(parent)?;
        for (name, text) in files {
            let mut file =
                fs::File::options().write(true).create_new(true).mode(0o600).open(draft.path().join(name))?;
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
        }
        fs::rename(draft.path(), &folder)
    };
    write()
        .map_err(|error| Error::execution(format_args!("Cannot write certificates to {}: {error}", folder.display())))
}
