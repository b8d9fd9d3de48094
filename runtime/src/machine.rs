//! What the machine and its administrator allow this process. Each figure is read once, at its first use.

#![allow(unsafe_code)]

use std::path::Path;
use std::sync::LazyLock;

use crate::memory::page_size;

/// Where each version of cgroups is mounted, and the file that limits a group's memory.
const CGROUP_V1: (&str, &str) = ("sys/fs/cgroup/memory", "memory.limit_in_bytes");
const CGROUP_V2: (&str, &str) = ("sys/fs/cgroup", "memory.max");

pub static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// The most that the process can have resident: physical memory, or a cgroup's limit if that is less.
pub static MEMORY: LazyLock<usize> = LazyLock::new(|| {
    // SAFETY: it only reads a number.
    let pages = usize::try_from(unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) });
    let physical = pages.map_or(usize::MAX, |pages| pages * page_size());
    cgroup_limit(Path::new("/")).map_or(physical, |limit| limit.min(physical))
});

/// The size of a transparent huge page, if the kernel has them.
pub static HUGE_PAGE: LazyLock<Option<usize>> =
    LazyLock::new(|| read_number(Path::new("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size")));

/// The least limit of the process's group and of those above it. A container may see its own group
/// at the mount point, under a path that does not exist for it, so a missing group is passed over.
fn cgroup_limit(root: &Path) -> Option<usize> {
    let memberships = std::fs::read(root.join("proc/self/cgroup")).ok()?;
    let limit_of = |membership: &str| {
        let (controllers, group) = membership.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => CGROUP_V2,
            _ if controllers.split(',').any(|name| name == "memory") => CGROUP_V1,
            _ => return None,
        };
        let limit = |group| read_number(&root.join(mount).join(group).join(file));
        Path::new(group).ancestors().filter_map(limit).min()
    };
    String::from_utf8_lossy(&memberships).lines().filter_map(limit_of).min()
}

/// Gives `None` for `max`, which is how a file of cgroups says that there is no limit.
fn read_number(file: &Path) -> Option<usize> {
    std::fs::read_to_string(file).ok()?.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit_with(memberships: &str, files: &[(&str, &str)]) -> Option<usize> {
        let root = tempfile::tempdir().unwrap();
        let files = files.iter().map(|&(name, text)| (format!("sys/fs/cgroup/{name}"), text));
        for (name, text) in files.chain([("proc/self/cgroup".into(), memberships)]) {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        cgroup_limit(root.path())
    }

    #[test]
    fn the_least_limit_on_the_way_up_counts() {
        let files = [
            ("a/memory.max", "300\n"),
            ("a/b/memory.max", "500\n"),
            ("a/b/c:d/memory.max", "max\n"),
            ("other/memory.max", "100\n"),
        ];
        assert_eq!(limit_with("0::/a/b/c:d\n", &files), Some(300));
        assert_eq!(limit_with("0::/\n", &files), None);
    }

    #[test]
    fn version_1_is_found_among_other_controllers() {
        let files =
            [("memory/a/memory.limit_in_bytes", "300\n"), ("memory/b/memory.limit_in_bytes", "1")];
        assert_eq!(limit_with("5:cpu:/b\n4:blkio,memory:/a\n0::/b\n", &files), Some(300));
    }

    #[test]
    fn a_container_sees_its_own_group_at_the_mount_point() {
        let v1 = [("memory/memory.limit_in_bytes", "300\n")];
        assert_eq!(limit_with("4:memory:/docker/0123\n", &v1), Some(300));
        assert_eq!(limit_with("0::/\n", &[("memory.max", "300\n")]), Some(300));
    }
}
