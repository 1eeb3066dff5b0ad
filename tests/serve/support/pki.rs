use std::fs;
use std::os::unix::fs::symlink;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

fn new_key() -> KeyPair {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap()
}

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new(name: &str) -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, name);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, new_key()).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// A certificate for localhost that expires as `year` begins, and its key.
    pub fn issue(&self, year: i32) -> (String, String) {
        let (mut params, key) = (CertificateParams::new(["localhost".to_owned()]).unwrap(), new_key());
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        (params.signed_by(&key, &self.0).unwrap().pem(), key.serialize_pem())
    }
}

/// A folder that changes as a kubelet changes a Secret's volume: by swapping the symlink `..data`.
pub struct Volume {
    folder: TempDir,
    generation: usize,
}

impl Volume {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let mut volume = Self { folder: TempDir::new().unwrap(), generation: 0 };
        volume.swap(files);
        for (name, _) in files {
            symlink(format!("..data/{name}"), volume.path(name)).unwrap();
        }
        volume
    }

    pub fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn swap(&mut self, files: &[(&str, &str)]) {
        self.generation += 1;
        let contents = format!("..{}", self.generation);
        fs::create_dir(self.path(&contents)).unwrap();
        for (name, text) in files {
            fs::write(self.path(&format!("{contents}/{name}")), text).unwrap();
        }
        symlink(&contents, self.path("..data_tmp")).unwrap();
        fs::rename(self.path("..data_tmp"), self.path("..data")).unwrap();
    }
}
