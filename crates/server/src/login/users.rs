//! The users and their passwords, in two files of `$SKEP_HOME` that only their owner reads.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use argon2::Argon2;
use argon2::password_hash::PasswordHasher;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use skep_base::{Error, Result};

const ADMIN: &str = "admin";
const LONGEST_PASSWORD: usize = 1024;

/// The files are read at each login, so a change needs no restart.
#[derive(Clone)]
pub struct Users {
    home: PathBuf,
}

/// What a password is checked against.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Secret {
    /// Argon2, in the PHC format.
    Hash(String),
    /// What `admin.password` holds.
    Plain(String),
}

impl Users {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    pub fn names(&self) -> Result<Vec<String>> {
        Ok(self.secrets()?.into_keys().collect())
    }

    /// Adds a user, or changes the password of one.
    pub fn set(&self, name: &str, password: &str) -> Result<()> {
        check_name(name)?;
        if password.is_empty() || password.len() > LONGEST_PASSWORD || password.contains('\0') {
            return Err(Error::execution(format_args!("A password has 1 to {LONGEST_PASSWORD} bytes, and no NUL")));
        }
        self.change(name, Some(hash(password)?))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        if !self.secrets()?.contains_key(name) {
            return Err(Error::execution(format_args!("There is no user '{name}'")));
        }
        self.change(name, None)
    }

    /// Generates a password for `admin`, who has none at the first start. Returns the file that has it, if one does.
    pub(crate) fn provide_admin(&self) -> Result<Option<PathBuf>> {
        let (_lock, file) = (self.lock()?, self.admin_file());
        if !self.secrets()?.contains_key(ADMIN) {
            // The letter keeps it from looking like an option.
            self.replace(&file, &format!("p{}\n", BASE64_URL_SAFE_NO_PAD.encode(crate::random::<24>())))?;
        }
        Ok(file.exists().then_some(file))
    }

    pub(super) fn secrets(&self) -> Result<BTreeMap<String, Secret>> {
        // In this order, admin is in one of the files even while its password is being changed.
        let (generated, hashes) = (read_private(&self.admin_file())?, self.hashes()?);
        let mut secrets: BTreeMap<_, _> = hashes.into_iter().map(|(name, hash)| (name, Secret::Hash(hash))).collect();
        if let Some(password) = generated.lines().next().filter(|password| !password.is_empty()) {
            secrets.insert(ADMIN.to_owned(), Secret::Plain(password.to_owned()));
        }
        Ok(secrets)
    }

    fn admin_file(&self) -> PathBuf {
        self.home.join("admin.password")
    }

    fn hashes(&self) -> Result<BTreeMap<String, String>> {
        let file = self.home.join("users");
        let entry = |(line, number): (&str, usize)| match line.trim().split_once(':') {
            Some((name, hash)) => Ok((name.to_owned(), hash.to_owned())),
            None => Err(Error::execution(format_args!("{}:{number} is not name:hash", file.display()))),
        };
        read_private(&file)?.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(entry).collect()
    }

    fn change(&self, name: &str, hash: Option<String>) -> Result<()> {
        let _lock = self.lock()?;
        let mut hashes = self.hashes()?;
        match hash {
            Some(hash) => hashes.insert(name.to_owned(), hash),
            None => hashes.remove(name),
        };
        let text: String = hashes.iter().map(|(name, hash)| format!("{name}:{hash}\n")).collect();
        self.replace(&self.home.join("users"), &text)?;
        if name == ADMIN && self.admin_file().exists() {
            fs::remove_file(self.admin_file()).map_err(|error| at(&self.admin_file(), error))?;
        }
        Ok(())
    }

    /// A home that starts as a server's is closed to other accounts, whom no grant would bind.
    fn lock(&self) -> Result<File> {
        let path = self.home.join("users.lock");
        let file = DirBuilder::new().recursive(true).mode(0o700).create(&self.home).and_then(|()| File::create(&path));
        file.and_then(|file| file.lock().map(|()| file)).map_err(|error| at(&path, error))
    }

    /// A temporary file is its owner's alone from the start.
    fn replace(&self, path: &Path, text: &str) -> Result<()> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.home)?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| at(path, error))
    }
}

/// Names end up in query ids, logs and the metastore.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let allowed = |c: char| c.is_alphanumeric() || "_-.@".contains(c);
    if name.len() <= 128 && name.starts_with(|c: char| c.is_alphanumeric() || c == '_') && name.chars().all(allowed) {
        return Ok(());
    }
    Err(Error::execution("A user's name has up to 128 letters, digits and _ - . @, and starts with none of - . @"))
}

pub(super) fn hash(password: &str) -> Result<String> {
    Ok(Argon2::default().hash_password(password.as_bytes()).map_err(Error::execution)?.to_string())
}

/// A missing file is empty.
fn read_private(path: &Path) -> Result<String> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Ok(file) if file.permissions().mode() & 0o077 != 0 => {
            Err(Error::execution(format_args!("{} is open to other users", path.display())).note("chmod 600 closes it"))
        }
        _ => {
            let text = fs::read_to_string(path).map_err(|error| at(path, error))?;
            Ok(text.trim_start_matches('\u{feff}').to_owned())
        }
    }
}

fn at(path: &Path, error: io::Error) -> Error {
    Error::execution(error).context(path.display())
}
