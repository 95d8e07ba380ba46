//! The flags `--brand` and `--logo`, which are the section `[brand]` in the service's settings.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use linktally_engine::report::{Brand, Logo, MOST_LOGO_BYTES};
use linktally_engine::words::{Outcome, printable};
use serde::Deserialize;

#[derive(Debug, Default, Args, Deserialize)]
pub struct BrandSettings {
    /// Your agency's name, for the top of the HTML report
    #[arg(long = "brand", value_name = "NAME")]
    name: Option<String>,
    /// A PNG or JPEG file, for the top of the HTML report
    #[arg(long, value_name = "PATH")]
    pub logo: Option<PathBuf>,
}

impl BrandSettings {
    pub fn load(&self) -> Outcome<Brand> {
        let name = self.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        Ok(Brand { name: name.map(|name| printable(name).into()), logo: self.logo.as_deref().map(logo).transpose()? })
    }
}

fn logo(path: &Path) -> Outcome<Logo> {
    let mut image = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_LOGO_BYTES + 1).read_to_end(&mut image));
    read.map_err(|error| io::Error::new(error.kind(), format!("cannot read the logo {}: {error}", path.display())))?;
    Ok(Logo::new(&image)?)
}
