#!/bin/sh
# Runs a command on the host "north", from which mpiexec can reach a second host, "south".
# Start it in new user, mount, network and host-name namespaces; nothing outside them is touched.
set -eu
PATH=$PATH:/usr/sbin:/sbin

printf '127.0.0.1 localhost\n10.9.0.1 north\n10.9.0.2 south\n' >hosts
mount --bind hosts /etc/hosts
hostname north
# UCX finds the network devices here.
mount -t sysfs none /sys
mkfifo ready
unshare --mount --net --uts \
    sh -c 'hostname south; mount -t sysfs none /sys; echo >ready; exec sleep 300' >/dev/null 2>&1 &
south=$!
trap 'kill $south' EXIT
read -r _ <ready

ip link add name to-south type veth peer name to-north netns $south
ip address add 10.9.0.1/24 dev to-south
ip link set to-south up
ip link set lo up
nsenter --target $south --net sh -ec \
    'ip address add 10.9.0.2/24 dev to-north; ip link set to-north up; ip link set lo up'
until ip link show to-south | grep -q 'state UP' &&
    nsenter --target $south --net ip link show to-north | grep -q 'state UP'; do
    sleep 0.05
done

# Like ssh, this starts in another directory and passes on no variable.
cat >remote-shell <<END
#!/bin/sh
while [ "\$1" != south ]; do shift; done
shift
exec nsenter --target $south --mount --net --uts env -i PATH=/usr/bin:/bin HOME="$PWD" sh -c "\$*"
END
chmod +x remote-shell
export OMPI_MCA_plm_rsh_agent="$PWD/remote-shell" PRTE_MCA_plm_ssh_agent="$PWD/remote-shell"
export HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC="$PWD/remote-shell"
# Over TCP, MPICH 4.0 hangs in MPI_Finalize now and then, also without a profiler.
export UCX_TLS=self,sysv
unset OMPI_MCA_btl_tcp_if_include
"$@"
