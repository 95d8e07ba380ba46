//! The file operations that differ between Windows and Unix.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::TempDir;

/// Waits until the file's content is on the disk.
pub fn sync_file(path: &Path) -> io::Result<()> {
    // Windows flushes only a file that is open for writing.
    File::options().read(true).write(cfg!(windows)).open(path)?.sync_all()
}

/// Waits until the folder's list of files is on the disk. Windows needs no call, because NTFS journals that list.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(windows) { Ok(()) } else { File::open(path)?.sync_all() }
}

/// Creates a temporary folder that other users cannot open.
pub fn private_temp_folder(parent: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(owner_only());
    let folder = builder.prefix(".linktally-").tempdir_in(parent)?;
    #[cfg(windows)]
    make_private(folder.path())?;
    Ok(folder)
}

/// Closes a folder, with all that it holds, to other users.
#[cfg(unix)]
pub fn make_private(folder: &Path) -> io::Result<()> {
    std::fs::set_permissions(folder, owner_only())
}

#[cfg(unix)]
fn owner_only() -> std::fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}

#[cfg(windows)]
pub use access_list::make_private;

#[cfg(windows)]
mod access_list {
    use std::io;
    use std::os::windows::ffi::OsStrExt;
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
    use std::path::Path;
    use std::ptr::{null, null_mut};

    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::Security::Authorization::{
        EXPLICIT_ACCESS_W, SE_FILE_OBJECT, SET_ACCESS, SetEntriesInAclW, SetNamedSecurityInfoW, TRUSTEE_IS_SID,
        TRUSTEE_W,
    };
    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION, GetTokenInformation, PROTECTED_DACL_SECURITY_INFORMATION, SECURITY_MAX_SID_SIZE,
        SUB_CONTAINERS_AND_OBJECTS_INHERIT, TOKEN_QUERY, TOKEN_USER, TokenUser,
    };
    use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

    const FILE_ALL_ACCESS: u32 = 0x001f_01ff;

    /// Windows writes the user's id behind the header that points to it.
    #[repr(C)]
    struct User {
        header: TOKEN_USER,
        id: [u8; SECURITY_MAX_SID_SIZE as usize],
    }

    /// Replaces the folder's access list by one entry, for the current user. Its content inherits that entry.
    pub fn make_private(folder: &Path) -> io::Result<()> {
        let path: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
        let mut user = User { header: TOKEN_USER::default(), id: [0; _] };
        read_current_user(&mut user)?;
        let entry = EXPLICIT_ACCESS_W {
            grfAccessPermissions: FILE_ALL_ACCESS,
            grfAccessMode: SET_ACCESS,
            grfInheritance: SUB_CONTAINERS_AND_OBJECTS_INHERIT,
            Trustee: TRUSTEE_W {
                TrusteeForm: TRUSTEE_IS_SID,
                ptstrName: user.header.User.Sid.cast(),
                ..TRUSTEE_W::default()
            },
        };
        let without_inherited = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
        let mut list = null_mut();
        // SAFETY: `path` ends with a zero, `user` outlives the calls, and `list` is freed once, after its last use.
        unsafe {
            succeeded(SetEntriesInAclW(1, &entry, null(), &mut list))?;
            let (owner, group) = (null_mut(), null_mut());
            let status =
                SetNamedSecurityInfoW(path.as_ptr(), SE_FILE_OBJECT, without_inherited, owner, group, list, null());
            LocalFree(list.cast());
            succeeded(status)
        }
    }

    fn read_current_user(user: &mut User) -> io::Result<()> {
        let (mut token, mut length) = (null_mut(), 0);
        // SAFETY: the token is used only if it was opened, and `user` has the size that is passed with it.
        unsafe {
            if OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token) == 0 {
                return Err(io::Error::last_os_error());
            }
            let token = OwnedHandle::from_raw_handle(token);
            let (buffer, size) = (std::ptr::from_mut(user).cast(), size_of::<User>() as u32);
            if GetTokenInformation(token.as_raw_handle(), TokenUser, buffer, size, &mut length) == 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }

    fn succeeded(status: u32) -> io::Result<()> {
        if status == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(status.cast_signed())) }
    }
}
