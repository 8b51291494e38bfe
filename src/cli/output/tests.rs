#[cfg(windows)]
use {std::fs, windows_sys::Win32::Storage::FileSystem::REPLACEFILE_IGNORE_ACL_ERRORS};

use super::system::*;

#[cfg(unix)]
#[test]
fn a_file_that_loses_its_group_or_its_acl_opens_to_nobody_new() {
    assert_eq!(safe_mode(0o2664, true, true), 0o2664);
    assert_eq!(safe_mode(0o2664, false, true), 0o644);
    assert_eq!(safe_mode(0o606, false, true), 0o600);
    assert_eq!(safe_mode(0o664, true, false), 0o600);
}

#[cfg(windows)]
#[test]
fn new_files_in_one_folder_have_one_acl_and_can_do_without_setting_it() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| {
        fs::write(folder.path().join(name), name).unwrap();
        WidePath::new(&folder.path().join(name)).unwrap()
    });
    assert!(old.acl().is_some_and(|acl| acl[0] != 0) && old.acl() == new.acl());
    old.replace_with(&new, REPLACEFILE_IGNORE_ACL_ERRORS).unwrap();
    assert_eq!(fs::read(folder.path().join("old")).unwrap(), b"new");

    // What is not there has no canonical form.
    assert!(WidePath::new(&folder.path().join("new")).unwrap().acl().is_none());
}
