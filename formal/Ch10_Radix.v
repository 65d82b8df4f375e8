(** Chapter 10: the mixed-radix ids.

    The squeeze gives each entry a digit place of its own, and a head with
    equal scores adds them all up. This file builds the network, finds the sums
    of its ids' entries, and proves that they are (2M)^-d0 apart. Tokens are
    counted from 0 here, so the book's token j is [S j]. *)
From Lemmaformer Require Export Ch09_Approximation Ch10_Squeeze.

(** * The construction *)

(** Every token j of every cell k: first by token, and then by digits. This is
    the order of the ids' sums, which [sort_anchors] finds by sorting. *)
Definition labels (d L M : nat) : list (nat * (nat -> nat -> nat)) :=
  list_prod (seq 0 L) (grid d L M).

Section Construction.
Context {T : Type} (N : Numbers T).
Local Open Scope number_scope.

(** The vector 1. *)
Definition all_ones : nat -> T := fun _ => #1.

(** The head with equal scores: [radix.summing_head]. *)
Definition summing_head (L : nat) : Head T := {|
  size := 1;
  WK _ _ := #0;
  WQ _ _ := #0;
  WV _ := all_ones;
  WO i _ := %L * axis N 0 i |}.

(** The layers before the head: the quantizer, with each row's ramps from the
    top down, and the squeeze with base 2M. See [assembly.radix_encoder]. *)
Definition radix_layers (d L M : nat) (eta : T) : list (FeedForward T) :=
  flat_map (fun row => rev (map (step N M eta row) (seq 0 (L * M)))) (seq 0 d)
  ++ squeeze N d L M (#2 * %M).

(** Where they send the cell with digits k: [radix.squeezed_points]. *)
Definition squeezed (d M : nat) (k : nat -> nat -> nat) (j i : nat) : T :=
  %(S j) + %(k j i) * place N d (#2 * %M) j i.

(** The id of token j in that cell. *)
Definition radix_id (d L M : nat) (k : nat -> nat -> nat) (j i : nat) : T :=
  let total l := shadow N d all_ones (squeezed d M k l) in
  squeezed d M k j i + axis N 0 i * shadow N L all_ones total.

(** The ids, each with its value in the table y: [value_map.sort_anchors]. *)
Definition radix_anchors (d L M : nat)
    (y : (nat -> nat -> nat) -> nat -> nat -> T) :=
  map (fun '(j, k) => (radix_id d L M k j, y k j)) (labels d L M).

(** The s that [sort_anchors] measures. A lone token has all its digits
    doubled, and with one cell only the tokens are left to tell apart. *)
Definition radix_separation (d L M : nat) : T :=
  (if (L =? 1)%nat then #2 else #1) *
  (if (M =? 1)%nat then %d else raise N (#1 / (#2 * %M)) (d * L)).

(** The network for the table y: [assembly.deep_network] of [radix_encoder]. *)
Definition radix_network (d L M : nat) (eta K : T)
    (y : (nat -> nat -> nat) -> nat -> nat -> T) : Transformer T :=
  assemble N (radix_layers d L M eta) (summing_head L)
    (repair_b N d K (radix_separation d L M) all_ones (radix_anchors d L M y)).
End Construction.

(** * The ids *)

Lemma dot_all_ones d x : dot d (all_ones REALS) x = Sum d x.
Proof.
  apply Sum_ext.
  intros i _.
  cbn.
  ring.
Qed.

Lemma Sum_of_two n f g : Sum n (fun i => f i + g i) = Sum n f + Sum n g.
Proof. apply sum_plus. Qed.

Lemma Sum_of_multiples n c f : Sum n (fun i => c * f i) = c * Sum n f.
Proof. apply sum_scal. Qed.

(** All the scores are 0, so softmax gives each token the weight 1/L. The head
    adds to each token the vector e1 times the sum of all the entries. *)
Lemma summing_head_acts d L X j i : (1 <= L)%nat ->
  attend d L [summing_head REALS L] X j i =
  X j i + axis REALS 0 i * Sum L (fun l => Sum d (X l)).
Proof.
  intros (HL & _)%step_size.
  unfold attend.
  cbn [sum summing_head size WK WQ WV WO].
  reals.
  assert (one : forall f, Sum 1 f = f O) by (intros; cbn; ring).
  assert (zero : forall x, dot d (fun _ => 0) x = 0).
  { intros x.
    apply sum_zero.
    intros.
    ring. }
  rewrite one, (Sum_ext L _ (fun l => / INR L * Sum d (X l))).
  - rewrite Sum_of_multiples.
    field.
    lra.
  - intros l _.
    unfold softmax.
    rewrite (Sum_ext L _ (fun _ => 1)).
    + rewrite one, Sum_const, zero, Rmult_0_l, exp_0, dot_all_ones.
      field.
      lra.
    + intros m _.
      now rewrite one, zero, Rmult_0_l, exp_0.
Qed.

Lemma radix_id_value d L M k j i :
  radix_id REALS d L M k j i =
  squeezed REALS d M k j i +
  axis REALS 0 i * Sum L (fun l => Sum d (squeezed REALS d M k l)).
Proof.
  unfold radix_id.
  reals.
  rewrite shadow_dot, dot_all_ones.
  do 2 f_equal.
  apply Sum_ext.
  intros l _.
  now rewrite shadow_dot, dot_all_ones.
Qed.

(** On the squeezed tokens of a cell, the head returns its [radix_id]. *)
Lemma summing_head_gives_ids d L M k X j : (j < L)%nat ->
  (forall l, (l < L)%nat -> agree d (X l) (squeezed REALS d M k l)) ->
  agree d (attend d L [summing_head REALS L] X j) (radix_id REALS d L M k j).
Proof.
  intros Hj same i Hi.
  rewrite summing_head_acts, radix_id_value, same by lia.
  do 2 f_equal.
  apply Sum_ext.
  intros l Hl.
  now apply Sum_ext, same.
Qed.

Lemma radix_id_same_digits d L M k k' j :
  same_digits d L k k' -> (j < L)%nat ->
  agree d (radix_id REALS d L M k j) (radix_id REALS d L M k' j).
Proof.
  intros same Hj i Hi.
  rewrite <- (summing_head_gives_ids d L M k' (squeezed REALS d M k) j Hj).
  - now rewrite (summing_head_gives_ids d L M k).
  - intros l Hl r Hr.
    unfold squeezed.
    now rewrite same.
  - assumption.
Qed.

Lemma squeezed_value d M k j i :
  squeezed REALS d M k j i =
  INR (S j) + INR (k j i) / (2 * INR M) ^ S (j * d + i).
Proof.
  unfold squeezed.
  rewrite place_value.
  now reals.
Qed.

(** The entries of an id are at least 1. *)
Lemma radix_id_at_least_one d L M k j i : (1 <= M)%nat ->
  1 <= radix_id REALS d L M k j i.
Proof.
  intros HM.
  destruct (step_size M HM) as (M1 & _).
  assert (own : forall l r, 1 <= squeezed REALS d M k l r).
  { intros l r.
    unfold squeezed.
    reals.
    rewrite S_INR.
    destruct (place_range d M (2 * INR M) l r HM) as [positive _]; [lra|].
    pose proof (pos_INR l).
    pose proof (pos_INR (k l r)).
    nra. }
  assert (total : 0 <= Sum L (fun l => Sum d (squeezed REALS d M k l))).
  { apply sum_nonneg.
    intros l _.
    apply sum_nonneg.
    intros r _.
    specialize (own l r).
    lra. }
  rewrite radix_id_value.
  specialize (own j i).
  unfold axis.
  destruct (i =? 0)%nat; reals; lra.
Qed.

(** The coefficient c_n for token j. Entries are counted from 0 here. *)
Definition coefficient (d j n : nat) : R := if (n / d =? j)%nat then 2 else 1.

(** The digit k_n: the digits of a cell, token after token. *)
Definition nth_digit (d : nat) (k : nat -> nat -> nat) (n : nat) : nat :=
  k (n / d)%nat (n mod d)%nat.

(** The sum of c_n k_n b^-n over the first [places] places. *)
Definition in_base (b : R) (c : nat -> R) (k : nat -> nat) (places : nat) : R :=
  Sum places (fun n => c n * INR (k n) / b ^ S n).

Lemma Sum_by_tokens d L f :
  Sum (d * L) f = Sum L (fun j => Sum d (fun i => f (j * d + i)%nat)).
Proof.
  rewrite Nat.mul_comm.
  induction L as [|L IH]; [reflexivity|].
  now rewrite Nat.mul_succ_l, Sum_add, Sum_S, IH.
Qed.

Lemma Sum_of_positions L : Sum L (fun l => INR (S l)) = INR L * (INR L + 1) / 2.
Proof.
  induction L as [|L IH]; [cbn; lra|].
  rewrite Sum_S, IH, S_INR.
  lra.
Qed.

(** The sum p of an id's entries. *)
Lemma radix_sum d L M k j : (1 <= d)%nat -> (j < L)%nat ->
  Sum d (radix_id REALS d L M k j) =
  INR d * INR (S j) + INR d * INR L * (INR L + 1) / 2 +
  in_base (2 * INR M) (coefficient d j) (nth_digit d k) (d * L).
Proof.
  intros Hd Hj.
  set (own l := Sum d (fun i => INR (k l i) / (2 * INR M) ^ S (l * d + i))).
  (* A token's entries sum to dj plus the terms that belong to it. *)
  assert (token : forall l,
    Sum d (squeezed REALS d M k l) = INR d * INR (S l) + own l).
  { intros l.
    unfold own.
    rewrite <- Sum_const, <- Sum_of_two.
    apply Sum_ext.
    intros i _.
    apply squeezed_value. }
  (* The coefficients count those of token j twice. *)
  assert (twice : in_base (2 * INR M) (coefficient d j) (nth_digit d k) (d * L)
    = Sum L own + own j).
  { unfold in_base.
    rewrite Sum_by_tokens.
    rewrite (Sum_ext L _ (fun l => own l + axis REALS j l * own l)).
    - rewrite Sum_of_two.
      f_equal.
      now apply dot_axis.
    - intros l _.
      unfold own.
      rewrite <- Sum_of_multiples, <- Sum_of_two.
      apply Sum_ext.
      intros i Hi.
      unfold coefficient, nth_digit, axis.
      destruct (quotient_and_rest l d i Hi) as [-> ->].
      destruct (l =? j)%nat; reals; lra. }
  rewrite (Sum_ext d _ _ (fun i _ => radix_id_value d L M k j i)), Sum_of_two.
  change (Sum d (fun i => axis REALS 0 i * ?total))
    with (dot d (axis REALS 0) (fun _ => total)).
  rewrite dot_axis, token, twice by lia.
  rewrite (Sum_ext L _ _ (fun l _ => token l)).
  rewrite Sum_of_two, Sum_of_multiples, Sum_of_positions.
  lra.
Qed.

(** * Later digits cannot catch up *)

Section Digits.
Variables (M : nat) (c : nat -> R).
Hypothesis HM : (1 <= M)%nat.
Hypothesis one_or_two : forall n, 1 <= c n <= 2.
Let b := 2 * INR M.

Lemma unit_of_place n : 0 < / b ^ S n /\ / b ^ n = b * / b ^ S n.
Proof.
  destruct (step_size M HM) as (M1 & _).
  assert (0 < b) by (unfold b; lra).
  assert (0 < b ^ n) by now apply pow_lt.
  cbn [pow].
  split; [apply Rinv_0_lt_compat; nra|field; lra].
Qed.

(** The term c_m k_m lies between 0 and 2 (M - 1), which is at most b - 1. *)
Lemma term_range n k : (k < M)%nat -> 0 <= c n * INR k <= b - 1.
Proof.
  intros Hk%le_INR.
  rewrite S_INR in Hk.
  pose proof (pos_INR k).
  pose proof (one_or_two n).
  unfold b.
  nra.
Qed.

Lemma in_base_S k n :
  in_base b c k (S n) = in_base b c k n + c n * INR (k n) * / b ^ S n.
Proof. apply Sum_S. Qed.

Lemma in_base_range k places : (forall n, n < places -> k n < M)%nat ->
  0 <= in_base b c k places <= 1 - / b ^ places.
Proof.
  induction places as [|n IH]; intros Hk; [cbn; lra|].
  rewrite in_base_S.
  destruct (unit_of_place n) as [positive next].
  destruct IH as [low high]; [auto|].
  destruct (term_range n (k n)); [auto|].
  nra.
Qed.

(** Once two numbers differ, they stay a unit of the last place apart. *)
Lemma in_base_apart k k' places :
  (forall n, n < places -> k n < M /\ k' n < M)%nat ->
  (forall n, (n < places)%nat -> k n = k' n) \/
  / b ^ places <= Rabs (in_base b c k places - in_base b c k' places).
Proof.
  induction places as [|n IH]; intros Hk; [left; lia|].
  rewrite !in_base_S.
  destruct (unit_of_place n) as [positive next].
  destruct IH as [same|apart]; [auto| |].
  - (* The earlier places cancel. *)
    replace (in_base b c k n) with (in_base b c k' n)
      by (apply Sum_ext; intros; now rewrite same).
    destruct (Nat.eq_dec (k n) (k' n)) as [equal|differ].
    + left.
      intros m Hm.
      destruct (Nat.eq_dec m n); [congruence|apply same; lia].
    + (* The first place that differs puts one number ahead by b^-n. *)
      right.
      pose proof (one_or_two n).
      assert (/ b ^ S n <= c n * / b ^ S n) by nra.
      assert (S (k n) <= k' n \/ S (k' n) <= k n)%nat
        as [ahead%le_INR|ahead%le_INR] by lia; rewrite S_INR in ahead; abs; nra.
  - (* A later place takes back at most b - 1 of its units. *)
    right.
    destruct (Hk n) as [term%(term_range n) term'%(term_range n)]; [lia|].
    abs; nra.
Qed.
End Digits.

Section Separation.
Variables d L M : nat.
Hypotheses (Hd : (1 <= d)%nat) (HM : (1 <= M)%nat).
Let p k j := Sum d (radix_id REALS d L M k j).
Let unit := / (2 * INR M) ^ (d * L).

Lemma coefficient_range j n : 1 <= coefficient d j n <= 2.
Proof.
  unfold coefficient.
  destruct (_ =? _)%nat; lra.
Qed.

Lemma nth_digit_range k n :
  digits d L M k -> (n < d * L)%nat -> (nth_digit d k n < M)%nat.
Proof.
  intros Hk Hn.
  apply Hk; [apply Nat.div_lt_upper_bound|apply Nat.mod_upper_bound]; lia.
Qed.

Lemma last_place_range : 0 < unit <= 1.
Proof.
  destruct (step_size M HM) as (M1 & _).
  assert (1 <= (2 * INR M) ^ (d * L)) by (apply pow_R1_Rle; lra).
  assert (unit * (2 * INR M) ^ (d * L) = 1) by (unfold unit; field; lra).
  nra.
Qed.

(** Different tokens: dj exceeds dj' by at least d, and all the digits together
    can take back at most 1 - b^-d0. *)
Lemma tokens_apart k k' j j' :
  digits d L M k -> digits d L M k' -> (j' < j < L)%nat ->
  INR d - 1 + unit <= p k j - p k' j'.
Proof.
  intros Hk Hk' [ahead Hj].
  unfold p.
  rewrite !radix_sum by lia.
  destruct (in_base_range M _ HM (coefficient_range j) (nth_digit d k) (d * L))
    as [low _]; [auto using nth_digit_range|].
  destruct (in_base_range M _ HM (coefficient_range j')
    (nth_digit d k') (d * L)) as [_ high]; [auto using nth_digit_range|].
  apply le_INR in ahead.
  rewrite !S_INR in *.
  pose proof (pos_INR d).
  unfold unit.
  nra.
Qed.

(** One token in different cells: the coefficients are the same for both. *)
Lemma cells_apart c k k' : (forall n, 1 <= c n <= 2) ->
  digits d L M k -> digits d L M k' -> ~ same_digits d L k k' ->
  unit <= Rabs (in_base (2 * INR M) c (nth_digit d k) (d * L) -
                in_base (2 * INR M) c (nth_digit d k') (d * L)).
Proof.
  intros Hc Hk Hk' differ.
  destruct (in_base_apart M c HM Hc (nth_digit d k) (nth_digit d k') (d * L))
    as [same|apart]; [auto using nth_digit_range| |assumption].
  destruct differ.
  intros j i Hj Hi.
  specialize (same (j * d + i)%nat).
  unfold nth_digit in same.
  destruct (quotient_and_rest j d i Hi) as [token row].
  rewrite token, row in same.
  apply same.
  nia.
Qed.

Lemma radix_sums_apart k k' j j' :
  digits d L M k -> digits d L M k' -> (j < L)%nat -> (j' < L)%nat ->
  ~ (j = j' /\ same_digits d L k k') -> unit <= Rabs (p k j - p k' j').
Proof.
  intros Hk Hk' Hj Hj' differ.
  destruct (step_size d Hd) as (d1 & _).
  destruct (Nat.lt_total j j') as [less|[<-|more]].
  - pose proof (tokens_apart k' k j' j Hk' Hk (conj less Hj')).
    abs.
  - unfold p.
    rewrite !radix_sum by assumption.
    eapply Rle_trans.
    + apply (cells_apart _ k k' (coefficient_range j)); tauto.
    + right.
      f_equal.
      ring.
  - pose proof (tokens_apart k k' j j' Hk Hk' (conj more Hj)).
    abs.
Qed.

Lemma radix_separation_value :
  radix_separation REALS d L M =
  (if (L =? 1)%nat then 2 else 1) * (if (M =? 1)%nat then INR d else unit).
Proof.
  unfold radix_separation.
  rewrite raise_pow.
  reals.
  now rewrite Rmult_1_l, pow_inv.
Qed.

(** The s of the library is positive, and no sum p is smaller. *)
Lemma radix_separation_range k j : (j < L)%nat -> digits d L M k ->
  0 < radix_separation REALS d L M <= p k j.
Proof.
  intros Hj Hk.
  unfold p.
  rewrite radix_separation_value, radix_sum, S_INR by lia.
  destruct (in_base_range M _ HM (coefficient_range j) (nth_digit d k) (d * L))
    as [low _]; [auto using nth_digit_range|].
  destruct (step_size d Hd) as (d1 & _), (step_size L) as (L1 & _); [lia|].
  assert (INR d <= INR d * INR L) by nra.
  pose proof (pos_INR j).
  pose proof last_place_range.
  destruct (L =? 1)%nat, (M =? 1)%nat; nra.
Qed.

(** It may exceed b^-d0, but the sums are that far apart too. *)
Lemma radix_separation_holds k k' j j' :
  digits d L M k -> digits d L M k' -> (j < L)%nat -> (j' < L)%nat ->
  ~ (j = j' /\ same_digits d L k k') ->
  radix_separation REALS d L M <= Rabs (p k j - p k' j').
Proof.
  intros Hk Hk' Hj Hj' differ.
  rewrite radix_separation_value.
  destruct (Nat.eqb_spec M 1) as [one_cell|_].
  - (* With one cell every digit is 0, so the tokens differ. *)
    assert (zero : forall k l, digits d L M k ->
      in_base (2 * INR M) (coefficient d l) (nth_digit d k) (d * L) = 0).
    { intros m l Hm.
      apply sum_zero.
      intros n Hn%in_range%(nth_digit_range m n Hm).
      replace (nth_digit d m n) with O by lia.
      cbn [INR].
      lra. }
    assert (tokens : j <> j').
    { intros <-.
      apply differ.
      split; [reflexivity|].
      intros l i Hl Hi.
      specialize (Hk l i Hl Hi).
      specialize (Hk' l i Hl Hi).
      lia. }
    destruct (Nat.eqb_spec L 1); [lia|].
    unfold p.
    rewrite !radix_sum, !zero by assumption.
    pose proof (pos_INR d).
    assert (S j <= j' \/ S j' <= j)%nat as [ahead%le_INR|ahead%le_INR] by lia;
      rewrite !S_INR in *; abs; nra.
  - destruct (Nat.eqb_spec L 1) as [one_token|_].
    + (* With one token every coefficient is 2. *)
      assert (j' = j) as -> by lia.
      assert (doubled : forall k,
        in_base (2 * INR M) (coefficient d j) k (d * L) =
        2 * in_base (2 * INR M) (fun _ => 1) k (d * L)).
      { intros m.
        unfold in_base.
        rewrite <- Sum_of_multiples.
        apply Sum_ext.
        intros n Hn.
        unfold coefficient.
        rewrite Nat.div_small by nia.
        replace j with O by lia.
        cbn [Nat.eqb].
        lra. }
      unfold p.
      rewrite !radix_sum, !doubled by assumption.
      assert (apart := cells_apart (fun _ => 1) k k'
        ltac:(intros; cbn; lra) Hk Hk' ltac:(tauto)).
      abs.
    + rewrite Rmult_1_l.
      now apply radix_sums_apart.
Qed.
End Separation.
