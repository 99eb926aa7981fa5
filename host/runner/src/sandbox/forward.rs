//! The sandbox's loopback, and the allowed ports that lead from it to the host's.
//!
//! A socket stays in the network namespace where it was made. So the child listens and hands the listener
//! to Recoat, which accepts there and connects here.

use std::io::{self, PipeWriter};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixDatagram;
use std::{mem, ptr, thread};

use super::check;
use crate::process::readable;

/// Safe to call between fork and exec.
pub fn raise_loopback() -> io::Result<()> {
    // SAFETY: the descriptor is new, zero is a valid `ifreq`, and the request reads only that.
    unsafe {
        let fd = check(libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0))?;
        let socket = OwnedFd::from_raw_fd(fd);
        let mut request: libc::ifreq = mem::zeroed();
        request.ifr_name[0] = b'l' as _;
        request.ifr_name[1] = b'o' as _;
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        check(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)).map(drop)
    }
}

/// Safe to call between fork and exec: binding to an address that is already parsed does not allocate.
pub fn send_listener(port: u16, courier: RawFd) -> io::Result<()> {
    let listener = TcpListener::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, port)))?;
    // SAFETY: the message has room for one header and one descriptor.
    with_message(|message| unsafe {
        let header = libc::CMSG_FIRSTHDR(message);
        (*header).cmsg_level = libc::SOL_SOCKET;
        (*header).cmsg_type = libc::SCM_RIGHTS;
        (*header).cmsg_len = libc::CMSG_LEN(size_of::<RawFd>() as u32) as _;
        ptr::write_unaligned(libc::CMSG_DATA(header).cast(), listener.as_raw_fd());
        check(libc::sendmsg(courier, message, 0)).map(drop)
    })
}

/// Serves the next listener that the child sent, until the returned pipe is dropped.
pub fn serve(courier: &UnixDatagram) -> io::Result<PipeWriter> {
    // SAFETY: the kernel fills the message within its bounds, and a descriptor in it is ours to own.
    let listener = with_message(|message| unsafe {
        check(libc::recvmsg(courier.as_raw_fd(), message, libc::MSG_DONTWAIT | libc::MSG_CMSG_CLOEXEC))?;
        let header = libc::CMSG_FIRSTHDR(message);
        if header.is_null() {
            return Err(io::Error::other("the sandbox sent no listener"));
        }
        Ok(TcpListener::from_raw_fd(ptr::read_unaligned(libc::CMSG_DATA(header).cast())))
    })?;
    let port = listener.local_addr()?.port();
    listener.set_nonblocking(true)?;
    let (ended, lifeline) = io::pipe()?;
    thread::Builder::new().spawn(move || {
        while !readable([listener.as_raw_fd(), ended.as_raw_fd()], -1)[1] {
            if let Ok((inside, _)) = listener.accept() {
                _ = thread::Builder::new().spawn(move || relay(&inside, port));
            }
        }
    })?;
    Ok(lifeline)
}

fn relay(inside: &TcpStream, port: u16) -> io::Result<()> {
    let outside = TcpStream::connect((Ipv4Addr::LOCALHOST, port))
        .or_else(|_| TcpStream::connect((Ipv6Addr::LOCALHOST, port)))?;
    let pump = |mut from: &TcpStream, mut to: &TcpStream| {
        // Batching small writes would add a delay to every query of a database.
        _ = to.set_nodelay(true);
        let how = if io::copy(&mut from, &mut to).is_ok() { Shutdown::Write } else { Shutdown::Both };
        _ = to.shutdown(how);
    };
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || pump(&outside, inside))?;
        pump(inside, &outside);
        Ok(())
    })
}

/// Lends a message with one byte of data and room for one descriptor.
fn with_message<T>(using: impl FnOnce(&mut libc::msghdr) -> T) -> T {
    let (mut byte, mut control) = (0_u8, [0_u64; 4]);
    let mut data = libc::iovec { iov_base: ptr::from_mut(&mut byte).cast(), iov_len: 1 };
    // SAFETY: zero is a valid `msghdr`, and CMSG_SPACE only does arithmetic.
    let (mut message, space) =
        unsafe { (mem::zeroed::<libc::msghdr>(), libc::CMSG_SPACE(size_of::<RawFd>() as u32)) };
    message.msg_iov = &mut data;
    message.msg_iovlen = 1;
    message.msg_control = control.as_mut_ptr().cast();
    message.msg_controllen = space as _;
    using(&mut message)
}
